#pragma once

#include "core/shim/context.h"
#include "core/shim/host_pages.h"

namespace kpad::shim {

/// Memory that the driver knows of.
struct MemoryBlock {
    enum class Kind : std::uint8_t { Device, Variable, Managed, Pinned, Registered };

    Kind kind = Kind::Device;
    const Context* owner = nullptr;
    std::uint64_t address = 0; ///< On the device.
    std::span<std::byte> bytes;
    unsigned flags = 0;
    std::uint64_t id = 0;

    bool isOnHost() const { return kind == Kind::Pinned || kind == Kind::Registered; }
    std::uint64_t hostAddress() const { return reinterpret_cast<std::uint64_t>(bytes.data()); }
    /// Of a device address or a host address in it.
    std::uint64_t offsetOf(std::uint64_t pointer) const {
        return pointer - (pointer < kFirstDeviceAddress ? hostAddress() : address);
    }
};

/// The one address space of all the contexts. A running kernel reads it, so only the holder of the queue's turn may
/// call `allocate`, `adopt` and `release`.
class Memory {
public:
    Memory() : m_hostPages(m_space) {}

    engine::AddressSpace& space() { return m_space; }
    static std::uint64_t totalBytes();
    std::uint64_t freeBytes(CUdevice device) { return totalBytes() - m_usedBytes[device]; }

    /// Of device, managed or pinned memory.
    const MemoryBlock& allocate(MemoryBlock::Kind kind, const Context& owner, std::uint64_t bytes, unsigned flags = 0);
    /// Registered memory or a variable. It is given an address unless it has one.
    const MemoryBlock& adopt(MemoryBlock block);
    /// Keeps new work from using a block. It is released once the work that has been issued is done.
    MemoryBlock withdraw(const MemoryBlock& block);
    std::vector<MemoryBlock> withdrawAll(const Context& owner);
    void release(const MemoryBlock& block);

    /// The block that holds a device address or a host address, or null.
    const MemoryBlock* find(std::uint64_t pointer) const;
    bool overlaps(std::uint64_t pointer, std::uint64_t bytes) const;
    /// The host memory behind a range, which must lie in one block.
    std::byte* resolve(std::uint64_t pointer, std::uint64_t bytes) const;
    /// The device memory that a context's kernels may not use.
    std::vector<std::uint64_t> foreignTo(const Context& context) const;

private:
    engine::AddressSpace m_space;
    HostPages m_hostPages;
    std::map<std::uint64_t, MemoryBlock> m_blocks; ///< By address. Registered memory stands under both of its own.
    std::map<CUdevice, std::uint64_t> m_usedBytes;
    std::uint64_t m_latestId = 0;
};

} // namespace kpad::shim
