#include "core/engine/block.h"
#include "core/engine/fault.h"
#include "core/support/text.h"

#include <fmt/ranges.h>

namespace kpad::engine {
namespace {

std::int64_t floorDivide(std::uint64_t offset, std::uint64_t size) {
    const auto signedOffset = static_cast<std::int64_t>(offset);
    const auto signedSize = static_cast<std::int64_t>(size);
    return signedOffset / signedSize - (signedOffset % signedSize < 0 ? 1 : 0);
}

std::string describeOverrun(const Allocation& allocation, std::uint64_t address) {
    const std::string& name = allocation.name;
    const std::uint64_t length = allocation.region.size / allocation.elementSize;
    std::int64_t index = floorDivide(address - allocation.region.start, allocation.elementSize);
    if (index < 0)
        return fmt::format("{0}[{1}], before the start of {0}.\nCheck that the index cannot be negative.", name, index);
    index = std::max(index, static_cast<std::int64_t>(length)); // A wide access may start inside.
    const std::string end = length == 0 ? "is empty" : fmt::format("ends at {}[{}]", name, length - 1);
    return fmt::format("{0}[{1}], but {0} {2}.\nCheck the index before this access, or make {0} longer.", name, index,
                       end);
}

} // namespace

Region Block::windowOf(std::uint64_t address, ptx::Space space) {
    if (space == ptx::Space::Global || address >= startOf(Window::Count))
        return {};
    switch (static_cast<Window>(address >> kSlotShift)) {
    case Window::Shared: {
        const std::uint64_t owner = address % kSlotSize >> kSharedRankShift;
        if (owner > m_cluster.size())
            return {};
        Bytes& shared = owner == 0 ? m_shared : m_cluster[owner - 1].m_shared;
        return {startOf(Window::Shared) + (owner << kSharedRankShift) + kSharedStart, shared.size(), shared.data()};
    }
    case Window::Local:
        return {startOf(Window::Local), m_frames[m_frame].stackBase + routineOf(m_frame).stackBytes, m_local.data(),
                m_localStride};
    case Window::Param: return m_launch->parameters;
    case Window::Const: return m_launch->constants;
    default: return {};
    }
}

std::byte* Block::locate(const Op& op, unsigned lane, std::uint64_t address, std::uint64_t bytes, Access access,
                         std::uint64_t alignment) {
    const Region region = regionOf(address, op.address.space);
    alignment = alignment != 0 ? alignment : bytes;
    const char* verb = verbFor(access);
    if (!region.holds(address, bytes))
        fault(op, lane, fmt::format("{} {}", verb, describeMiss(address, bytes)), Defect::OutOfBounds);
    if (access != Access::Read && !region.writable)
        fault(op, lane, fmt::format("{} constant or parameter memory, which is read-only.", verb));
    if (address % alignment != 0) {
        const Allocation* allocation = m_launch->memory.find(address);
        fault(op, lane,
              fmt::format("{} {} bytes at byte {} of {}, which is misaligned.\nThe address must be a multiple of {}.",
                          verb, bytes, address - region.start, allocation ? allocation->name : "its memory", alignment),
              Defect::Misaligned);
    }
    if (m_observer && op.accessBytes == 0)
        m_observer->touch(*this, op, {lane, address, bytes, access});
    return region.at(address, lane);
}

std::string Block::describeMiss(std::uint64_t address, std::uint64_t bytes) {
    if (const Allocation* allocation = m_launch->memory.find(address))
        return allocation->absence.empty() ? describeOverrun(*allocation, address) : allocation->absence;
    if (address < kSlotSize / 2 || 0 - address < kSlotSize / 2) {
        const bool heapRanOut = m_launch->memory.heap().hasRefused();
        return fmt::format("through a null pointer (address {:#x}).\n{}", address,
                           heapRanOut
                               ? fmt::format("The device heap of {} is exhausted, so malloc or new returned null.",
                                             formatBytes(DeviceHeap::kBytes))
                               : "Give the pointer a buffer.");
    }
    const auto outside = [&](Window window, std::string_view name, std::string_view advice) {
        const Region region = regionOf(startOf(window), ptx::Space::Generic);
        return fmt::format("{} at byte {} of {} memory, which has {}.\n{}", countOf(bytes, "byte"),
                           static_cast<std::int32_t>(address - region.start), name, countOf(region.size, "byte"),
                           advice);
    };
    switch (address < startOf(Window::Count) ? static_cast<Window>(address >> kSlotShift) : Window::Null) {
    case Window::Shared:
        return outside(Window::Shared, "the block's shared",
                       "Check the index, or give the launch more dynamic shared memory.");
    case Window::Local: return outside(Window::Local, "its local", "Check the index into the local array.");
    case Window::Const: return outside(Window::Const, "constant", "Check the index into the __constant__ array.");
    case Window::Param: return outside(Window::Param, "parameter", "Check the index into the parameter.");
    default: return fmt::format("address {:#x}, which is in no buffer.\nCheck how the pointer was computed.", address);
    }
}

std::string nameThread(const Dim3& thread, const Dim3& block) {
    return fmt::format("thread ({}) of block ({})", fmt::join(thread, ","), fmt::join(block, ","));
}

void Block::fault(const Op& op, unsigned lane, std::string_view what, Defect defect) {
    const auto error = [&] {
        return KernelError(Status::Fault, fmt::format("{} {}", nameOfLane(lane), what), op.instruction, defect);
    };
    if (m_observer)
        m_observer->fail(*this, op, lane, error());
    throw error();
}

} // namespace kpad::engine
