#pragma once

#include "core/workers/runner_handle.h"

#include <condition_variable>
#include <list>

namespace kpad::worker {

/// A supervisor's runners. Requests for one device take turns, and a second runner is started only for requests on
/// two devices at once, as in a sweep over a machine's GPUs.
class RunnerPool {
public:
    using Loan = std::unique_ptr<RunnerHandle, std::function<void(RunnerHandle*)>>;

    /// With no device, any runner will do.
    Loan borrow(const std::string& device, const std::stop_token& stop = {});

private:
    struct Slot {
        RunnerHandle runner;
        std::string device; ///< The one that it had last.
        bool isLent = false;
    };

    std::mutex m_mutex;
    std::condition_variable_any m_returned;
    std::list<Slot> m_slots;
};

} // namespace kpad::worker
