#include "core/device/cuda/staging.h"

#include <algorithm>

namespace kpad::cuda {
namespace {

constexpr std::size_t kSlotBytes = 4 << 20;

} // namespace

Staging::Staging(CUstream stream) : m_stream(stream) {
    for (Slot& slot : m_slots) {
        void* memory = nullptr;
        check(driver().cuMemHostAlloc(&memory, kSlotBytes, 0), "allocate pinned memory");
        slot.memory.reset(static_cast<std::byte*>(memory));
        slot.idle = makeEvent(CU_EVENT_DISABLE_TIMING);
    }
}

void Staging::toDevice(CUdeviceptr to, std::span<const std::byte> from) {
    constexpr std::string_view kAction = "copy to the GPU";
    for (std::size_t done = 0; done < from.size(); done += kSlotBytes) {
        const Slot& slot = m_slots[m_turn++ % m_slots.size()];
        const auto piece = from.subspan(done, std::min(kSlotBytes, from.size() - done));
        check(driver().cuEventSynchronize(slot.idle.get()), kAction);
        std::ranges::copy(piece, slot.memory.get());
        check(driver().cuMemcpyHtoDAsync(to + done, slot.memory.get(), piece.size(), m_stream), kAction);
        check(driver().cuEventRecord(slot.idle.get(), m_stream), kAction);
    }
}

void Staging::toHost(std::span<std::byte> to, CUdeviceptr from) {
    constexpr std::string_view kAction = "copy from the GPU";
    const auto slotAt = [this](std::size_t offset) -> const Slot& {
        return m_slots[offset / kSlotBytes % m_slots.size()];
    };
    const auto request = [&](std::size_t offset) {
        if (offset >= to.size())
            return;
        check(driver().cuMemcpyDtoHAsync(slotAt(offset).memory.get(), from + offset,
                                         std::min(kSlotBytes, to.size() - offset), m_stream),
              kAction);
        check(driver().cuEventRecord(slotAt(offset).idle.get(), m_stream), kAction);
    };
    request(0);
    for (std::size_t done = 0; done < to.size(); done += kSlotBytes) {
        request(done + kSlotBytes);
        check(driver().cuEventSynchronize(slotAt(done).idle.get()), kAction);
        std::copy_n(slotAt(done).memory.get(), std::min(kSlotBytes, to.size() - done), to.data() + done);
    }
}

} // namespace kpad::cuda
