#pragma once

#include "core/analysis/check/ordering.h"

namespace kpad::analysis {

/// An access that is remembered, in 64 bits.
class Stamp {
public:
    enum class Kind : std::uint8_t {
        Read,
        AtomicRead,
        Write,
        CopyInFlight,
        VolatileWrite,
        AtomicWrite,
        BlockAtomic,
        CompareAndSwap
    };
    static constexpr unsigned kSiteBits = 21;

    Stamp() = default;
    Stamp(Moment moment, std::uint32_t site, Kind kind, unsigned lane = 0)
        : m_bits((std::uint64_t{moment} << kSiteBits | site) << 13 | static_cast<unsigned>(kind) << 10 | lane) {}

    Moment moment() const { return static_cast<Moment>(m_bits >> (kSiteBits + 13)); }
    std::uint32_t site() const { return m_bits >> 13 & ((1U << kSiteBits) - 1); }
    Kind kind() const { return static_cast<Kind>(m_bits >> 10 & 7); }
    unsigned lane() const { return m_bits & (kMaxLanes - 1); }
    bool writes() const { return kind() >= Kind::Write; }
    bool isStore() const { return kind() == Kind::Write || kind() == Kind::VolatileWrite; }
    bool isAtomic() const { return kind() == Kind::AtomicRead || kind() >= Kind::VolatileWrite; }
    /// For a stamp that was made without a lane.
    Stamp by(unsigned lane) const { return std::bit_cast<Stamp>(m_bits | lane); }

private:
    std::uint64_t m_bits = 0;
};

/// The accesses to one word, or to one byte where its neighbours are accessed apart.
struct Cell {
    Stamp write; ///< The last store or copy.
    /// Reads and atomics since, by two threads: the earliest that is still unordered, and the latest.
    /// Where two threads stored the same value, the earlier store is kept here too.
    Stamp first;
    Stamp last;
};

/// Cells for the parts of some memory that have been touched.
class Shadow {
public:
    static constexpr std::uint64_t kPageBytes = 256;

    /// The cells of an access that lies within one page.
    std::span<Cell> cells(std::uint64_t address, std::uint64_t bytes) {
        Page* page = m_recent[address / kPageBytes % m_recent.size()];
        if (!page || page->number != address / kPageBytes || ((address | bytes) & ((1U << page->shift) - 1)) != 0)
            [[unlikely]]
            page = &prepare(address, bytes);
        return {page->cells + (address % kPageBytes >> page->shift), bytes >> page->shift};
    }

    /// Calls visit(cell, address) for any run of bytes.
    template <class Visit>
    void forEachCell(std::uint64_t address, std::uint64_t bytes, const Visit& visit) {
        for (const std::uint64_t end = address + bytes; address < end;) {
            const std::uint64_t part = std::min(end - address, kPageBytes - address % kPageBytes);
            const std::span<Cell> found = cells(address, part);
            for (std::size_t i = 0; i < found.size(); ++i)
                visit(found[i], address + i * (part / found.size()));
            address += part;
        }
    }

    std::uint64_t memoryBytes() const { return m_memoryBytes; }

private:
    struct Page {
        std::uint64_t number = 0;
        Cell* cells = nullptr;
        unsigned shift = 2; ///< A cell stands for 1 << shift bytes.
    };

    Page& prepare(std::uint64_t address, std::uint64_t bytes);
    Cell* allocate(std::size_t count);

    std::unordered_map<std::uint64_t, Page> m_pages;
    std::array<Page*, 1021> m_recent{}; ///< A prime, so that a stride of a power of two spreads over them.
    std::vector<std::vector<Cell>> m_chunks;
    std::span<Cell> m_spare;
    std::uint64_t m_memoryBytes = 0;
};

} // namespace kpad::analysis
