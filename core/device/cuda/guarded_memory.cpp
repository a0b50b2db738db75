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
        throw RunError(Status::Fault, fmt::format("A kernel wrote {0}[{1}], but {0} runs from {0}[0] to {0}[{2}].\n"
                                                  "Run it on the CPU engine to see the line and the thread.",
                                                  buffer.name, isAfter ? count + beyond : -1 - beyond, count - 1));
    }
}

} // namespace kpad::cuda
