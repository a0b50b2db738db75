#include "core/workers/runner_pool.h"

namespace kpad::worker {

RunnerPool::Loan RunnerPool::borrow(const std::string& device, const std::stop_token& stop) {
    const auto findSlot = [&]() -> Slot* {
        auto slot = std::ranges::find(m_slots, device, &Slot::device);
        if (slot != m_slots.end())
            return slot->isLent ? nullptr : &*slot;
        slot = std::ranges::find(m_slots, false, &Slot::isLent);
        if (slot != m_slots.end())
            return &*slot;
        // Listing the devices is brief, and no reason for another runner.
        const bool waits = !m_slots.empty() && (device.empty() || m_slots.front().device.empty());
        return waits ? nullptr : &m_slots.emplace_back();
    };
    std::unique_lock lock(m_mutex);
    Slot* slot = nullptr;
    if (!m_returned.wait(lock, stop, [&] { return (slot = findSlot()) != nullptr; }))
        throw stopped();
    slot->isLent = true;
    if (!device.empty())
        slot->device = device;
    return {&slot->runner, [this, slot](RunnerHandle*) {
                const std::scoped_lock returning(m_mutex);
                slot->isLent = false;
                m_returned.notify_all();
            }};
}

} // namespace kpad::worker
