#include "core/engine/address_space.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <cstdlib>

namespace kpad::engine {

std::uint64_t DeviceHeap::allocate(std::uint64_t bytes) {
    constexpr std::uint64_t kAlignment = 16;
    const std::uint64_t size = roundUp(std::clamp<std::uint64_t>(bytes, 1, 2 * kBytes), kAlignment);
    const std::scoped_lock lock(m_mutex);
    const auto hole = std::ranges::find_if(m_free, [size](const auto& entry) { return entry.second >= size; });
    if (hole == m_free.end()) {
        m_refused = true;
        return 0;
    }
    const auto [address, room] = *hole;
    m_free.erase(hole);
    if (room > size)
        m_free[address + size] = room - size;
    m_used[address] = size;
    return address;
}

bool DeviceHeap::release(std::uint64_t address) {
    const std::scoped_lock lock(m_mutex);
    auto used = m_used.extract(address);
    if (!used)
        return false;
    auto hole = m_free.insert(std::move(used)).position;
    if (const auto next = std::next(hole); next != m_free.end() && address + hole->second == next->first) {
        hole->second += next->second;
        m_free.erase(next);
    }
    if (hole != m_free.begin() && std::prev(hole)->first + std::prev(hole)->second == address) {
        std::prev(hole)->second += hole->second;
        m_free.erase(hole);
    }
    return true;
}

std::uint64_t DeviceHeap::bytesFrom(std::uint64_t address) const {
    const std::scoped_lock lock(m_mutex);
    const auto next = m_used.upper_bound(address);
    return next == m_used.begin() ? 0 : std::max(std::prev(next)->first + std::prev(next)->second, address) - address;
}

bool DeviceHeap::hasRefused() const {
    const std::scoped_lock lock(m_mutex);
    return m_refused;
}

AddressSpace::AddressSpace() {
    m_heap = std::make_unique<DeviceHeap>(allocate("heap", DeviceHeap::kBytes));
    m_gridWorkspace = allocate("grid workspace", 64);
}

std::uint64_t AddressSpace::freshGridWorkspace() {
    const Region& region = find(m_gridWorkspace)->region;
    std::fill_n(region.host, region.size, std::byte{0});
    return m_gridWorkspace;
}

std::uint64_t AddressSpace::map(std::string name, std::span<std::byte> memory, std::uint64_t elementSize) {
    const std::uint64_t start = startOf(Window::Count) + m_allocations.size() * kSlotSize + kSlotSize / 2;
    m_allocations.push_back({std::move(name), elementSize, {start, memory.size(), memory.data()}});
    return start;
}

std::uint64_t AddressSpace::handleFor(const BoundSampler& sampler) {
    if (!contains(m_samplers, sampler))
        m_samplers.push_back(sampler);
    return static_cast<std::uint64_t>(std::ranges::find(m_samplers, sampler) - m_samplers.begin()) + 1;
}

// calloc leaves a large block's pages untouched until they are used.
std::uint64_t AddressSpace::allocate(std::string name, std::uint64_t bytes, std::uint64_t elementSize) {
    auto* memory =
        static_cast<std::byte*>(bytes < kSlotSize / 2 ? std::calloc(std::max<std::uint64_t>(bytes, 1), 1) : nullptr);
    if (!memory)
        throw unavailable("There is no room for the {} of {}.", formatBytes(bytes), name);
    m_owned.emplace_back(memory);
    return map(std::move(name), {memory, bytes}, elementSize);
}

void AddressSpace::Free::operator()(std::byte* memory) const noexcept {
    std::free(memory);
}

} // namespace kpad::engine
