#pragma once

#include "core/support/child_process.h"
#include "core/worker/wire.h"

#include <stop_token>

namespace kpad::worker {

/// The supervisor's hold on its runner. A runner that fails, is stopped or runs out of time is killed, and the next
/// request starts another.
class RunnerHandle {
public:
    DeviceList listDevices();

    /// What the kernels printed is left in `printed` whether or not this throws.
    Execution execute(const Execute& request, const std::vector<const Descriptor*>& memory, const std::stop_token& stop,
                      const std::function<void(const Progress&)>& onProgress, std::string& printed);

private:
    ChildProcess& ensureRunning();
    /// Null if none came within a short wait.
    std::optional<Packet> poll();
    Packet next();

    std::unique_ptr<ChildProcess> m_child;
};

} // namespace kpad::worker
