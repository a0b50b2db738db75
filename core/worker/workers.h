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
    /// With `precompiles` it takes longer the first time, and makes later edits of the source quicker to compile.
    Program compile(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop,
                    bool precompiles = false);
    /// Does that alone.
    void warmUp(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop);

private:
    std::shared_ptr<worker::Link> ensure(std::shared_ptr<worker::Link>& link, worker::Role role, const char* title);
    std::shared_ptr<worker::Link> compiler();

    std::unique_lock<std::timed_mutex> waitForCompiler(const std::stop_token& stop);
    std::string scratchFolder(bool creates);

    std::optional<TemporaryFolder> m_scratch; ///< Outlives the compiler, which writes in it.
    std::mutex m_linksMutex;
    std::shared_ptr<worker::Link> m_supervisor;
    std::shared_ptr<worker::Link> m_compiler;
    std::mutex m_devicesMutex;
    std::optional<DeviceList> m_devices;
    /// One request at a time, so that killing the compiler to stop one harms no other.
    std::timed_mutex m_compilerMutex;
    std::mutex m_toolchainsMutex;
    std::vector<std::pair<ToolkitNeeds, worker::Toolchain>> m_toolchains;
};

} // namespace kpad
