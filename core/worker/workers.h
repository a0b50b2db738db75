#pragma once

#include "core/worker/link.h"
#include "core/worker/roles.h"

namespace kpad {

/// The compiler and the supervisor that all of a program's workbenches share. Each is started when first needed, and
/// again if it has ended. Any thread may call this.
class Workers {
public:
    std::shared_ptr<worker::Link> supervisor();

    /// Asked once, since starting the driver is slow.
    DeviceList devices();
    /// "auto" is the first GPU, or else the CPU engine.
    DeviceInfo device(const std::string& id);

    worker::Toolchain toolchain(ToolkitNeeds needs);
    Program compile(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop);

private:
    std::shared_ptr<worker::Link> ensure(std::shared_ptr<worker::Link>& link, worker::Role role, const char* title);
    std::shared_ptr<worker::Link> compiler();

    std::mutex m_linksMutex;
    std::shared_ptr<worker::Link> m_supervisor;
    std::shared_ptr<worker::Link> m_compiler;
    std::mutex m_devicesMutex;
    std::optional<DeviceList> m_devices;
    std::mutex m_compilerMutex; ///< One request at a time, so that killing the compiler to stop one harms no other.
    std::vector<std::pair<ToolkitNeeds, worker::Toolchain>> m_toolchains;
};

} // namespace kpad
