#include "core/device/cuda/guarded_memory.h"

namespace kpad::cuda {
namespace {

/// As a float or a double it is large, so that adding to it seldom leaves it as it was, and reading it shows.
constexpr std::byte kPattern{0x45};

} // namespace

GuardedMemory::GuardedMemory(const HostBuffer& buffer)
    : m_memory(buffer.input.size() + 2 * kZoneBytes, buffer.name), m_size(buffer.input.size()) {}

void GuardedMemory::fillZones(CUstream stream) const {
    for (const CUdeviceptr zone : {m_memory.address(), address() + m_size})
        check(driver().cuMemsetD8Async(zone, static_cast<unsigned char>(kPattern), kZoneBytes, stream),
              "fill a guard zone");
}

void GuardedMemory::checkZones(Staging& staging, const HostBuffer& buffer) const {
    std::array<std::byte, kZoneBytes> zone{};
    for (const bool isAfter : {true, false}) {
        staging.toHost(zone, isAfter ? address() + m_size : m_memory.address());
        if (!isAfter)
            std::ranges::reverse(zone);
        const auto distance = static_cast<std::size_t>(
            std::ranges::find_if(zone, [](std::byte each) { return each != kPattern; }) - zone.begin());
        if (distance == kZoneBytes)
            continue;
        const auto count = static_cast<std::int64_t>(m_size / buffer.elementSize);
        const auto beyond = static_cast<std::int64_t>(distance / buffer.elementSize);
        const auto element = [&](std::int64_t index) { return fmt::format("{}[{}]", buffer.name, index); };
        throw engine::KernelError({.kind = engine::Fault::Kind::GuardOverwritten,
                                   .access = engine::Access::Write,
                                   .name = buffer.name,
                                   .element = element(isAfter ? count + beyond : -1 - beyond),
                                   .last = element(count - 1)});
    }
}

} // namespace kpad::cuda
