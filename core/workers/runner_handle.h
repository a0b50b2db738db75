#pragma once

#include "core/platform/child_process.h"
#include "core/workers/wire.h"

#include <stop_token>

namespace kpad::worker {

/// The supervisor's hold on its runner. A runner that fails, is stopped or runs out of time is killed, and the next
/// request starts another.
class RunnerHandle {
public:
    DeviceList listDevices();

    /// Gives the body of the reply. What the kernels printed is left in `printed` whether or not this throws.
    std::string call(const Packet& request, const std::vector<const Descriptor*>& memory, double timeout,
                     const std::stop_token& stop, const std::function<void(const Progress&)>& onProgress,
                     std::string& printed);
    void retire() { m_child.reset(); }

private:
    ChildProcess& ensureRunning();
    /// Null if none came within a short wait.
    std::optional<Packet> poll();
    Packet next();

    std::unique_ptr<ChildProcess> m_child;
};

} // namespace kpad::worker
