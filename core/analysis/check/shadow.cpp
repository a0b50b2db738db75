#include "core/analysis/check/shadow.h"

#include "core/base/text.h"
#include "core/platform/host.h"

namespace kpad::analysis {

Cell* Shadow::allocate(std::size_t count) {
    if (m_spare.size() < count) {
        static const std::uint64_t kLimit = physicalMemoryBytes() / 2;
        const std::size_t size = std::clamp<std::size_t>(m_memoryBytes / sizeof(Cell), kPageBytes, 1 << 14);
        m_memoryBytes += size * sizeof(Cell);
        if (m_memoryBytes > kLimit)
            throw unavailable("The check needs more than {}, which is half of this machine's memory.",
                              formatBytes(kLimit));
        m_spare = m_chunks.emplace_back(size);
    }
    return std::exchange(m_spare, m_spare.subspan(count)).data();
}

Shadow::Page& Shadow::prepare(std::uint64_t address, std::uint64_t bytes) {
    const std::uint64_t number = address / kPageBytes;
    Page& page = m_pages[number];
    const auto shift = std::min(page.shift, static_cast<unsigned>(std::countr_zero(address | bytes)));
    if (!page.cells || shift < page.shift) {
        Cell* finer = allocate(kPageBytes >> shift);
        for (std::size_t i = 0; page.cells && i < kPageBytes >> shift; ++i)
            finer[i] = page.cells[i >> (page.shift - shift)];
        page = {number, finer, shift};
    }
    m_recent[number % m_recent.size()] = &page;
    return page;
}

} // namespace kpad::analysis
