#pragma once

#include "core/compile/compile_request.h"
#include "core/workers/remote_host.h"
#include "core/workers/roles.h"

namespace kpad {

/// The compiler and the supervisors that all of a program's sessions share. Each is started when first needed, and
/// again if it has ended. Any thread may call this.
class Workers {
public:
    explicit Workers(StatusListener onStatus = {}) : m_onStatus(std::move(onStatus)) {}

    /// This machine's.
    std::shared_ptr<worker::Link> supervisor();
    /// That of the device's machine. For a remote one, the runs' files are sent, and the runs changed to name them.
    std::shared_ptr<worker::Link> supervisorFor(const DeviceInfo& device, std::span<worker::Run> runs,
                                                const std::stop_token& stop);

    /// This machine's. Asked once, since starting the driver is slow.
    DeviceList devices();
    /// "auto" is the first GPU, or else the CPU engine, and a remote's name alone is the same over there. This connects
    /// to a remote only if it has never answered.
    DeviceInfo device(const std::string& id, const std::stop_token& stop = {});

    // The next four take a remote's name, or a device's id. For this machine's, they do nothing.
    DeviceList connect(const std::string& id, const std::stop_token& stop);
    /// Does not wait.
    RemoteHost::State stateOf(const std::string& id);
    /// Whether `device` would have to connect.
    bool needsConnection(const std::string& id);
    /// Ends all that we run there. The next run connects again. Does not wait.
    void disconnect(const std::string& id);

    worker::Toolchain toolchain(ToolkitNeeds needs);
    /// With `precompiles` it takes longer the first time, and makes later edits of the source quicker to compile.
    Program compile(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop,
                    bool precompiles = false);
    /// Does that alone.
    void warmUp(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop);

private:
    std::shared_ptr<worker::Link> ensure(std::shared_ptr<worker::Link>& link, worker::Role role, const char* title);
    std::shared_ptr<worker::Link> compiler();
    std::shared_ptr<RemoteHost> hostOf(const std::string& name);
    std::shared_ptr<RemoteHost> findHost(const std::string& id);

    std::unique_lock<std::timed_mutex> waitForCompiler(const std::stop_token& stop);
    std::string scratchFolder(bool creates);

    StatusListener m_onStatus;
    std::optional<TemporaryFolder> m_scratch; ///< Outlives the compiler, which writes in it.
    std::mutex m_linksMutex;
    std::shared_ptr<worker::Link> m_supervisor;
    std::shared_ptr<worker::Link> m_compiler;
    std::mutex m_hostsMutex;
    std::map<std::string, std::shared_ptr<RemoteHost>> m_hosts;
    std::mutex m_devicesMutex;
    std::optional<DeviceList> m_devices;
    /// One request at a time, so that killing the compiler to stop one harms no other.
    std::timed_mutex m_compilerMutex;
    std::mutex m_toolchainsMutex;
    std::vector<std::pair<ToolkitNeeds, worker::Toolchain>> m_toolchains;
};

} // namespace kpad
