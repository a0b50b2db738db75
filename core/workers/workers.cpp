#include "core/workers/workers.h"

#include "core/base/text.h"
#include "core/workers/remote_settings.h"

namespace kpad {
namespace {

/// A compile that is nearly done is worth finishing: the compiler stays warm, and the answer may be asked for again.
constexpr std::chrono::milliseconds kCompileGrace(700);

DeviceInfo pickDevice(const DeviceList& list, const std::string& wanted, const std::string& remote) {
    std::vector<std::string> ids;
    for (const DeviceInfo& info : list.devices) {
        if (wanted == "auto" || wanted == info.localId() || (wanted == "cuda" && !info.isCpu()))
            return info;
        ids.push_back(info.id);
    }
    throw unavailable("There is no device {}; {} has {}.{}", excerpt(remote.empty() ? wanted : remote + "/" + wanted),
                      remote.empty() ? "this machine" : remote, join(ids, ", "),
                      list.whyNoGpu.empty() ? "" : " " + list.whyNoGpu);
}

} // namespace

std::shared_ptr<worker::Link> Workers::ensure(std::shared_ptr<worker::Link>& link, worker::Role role,
                                              const char* title) {
    const std::scoped_lock lock(m_linksMutex);
    if (!link || !link->isAlive())
        link = std::make_shared<worker::Link>(workerCommand(role), title);
    return link;
}

std::shared_ptr<worker::Link> Workers::supervisor() {
    return ensure(m_supervisor, worker::Role::Supervisor, "The process that holds the buffers");
}

std::shared_ptr<worker::Link> Workers::compiler() {
    return ensure(m_compiler, worker::Role::Compiler, "The compiler");
}

DeviceList Workers::devices() {
    const std::scoped_lock lock(m_devicesMutex);
    if (!m_devices)
        m_devices = supervisor()->call(worker::ListDevices{});
    return *m_devices;
}

DeviceInfo Workers::device(const std::string& id, const std::stop_token& stop) {
    if (id == kCpuDeviceId)
        return cpuDeviceInfo();
    const DeviceName name(id);
    if (isLocalDeviceName(id))
        return pickDevice(devices(), name.device, {});
    if (contains(id, ','))
        throw badInput("'{}' is a list, and only a sweep takes several devices.", excerpt(id));
    const auto host = hostOf(name.remote);
    if (!isLocalDeviceName(name.device))
        throw badInput("'{}' is not a device. After the slash, write cpu or cuda:N.", excerpt(id));
    const auto known = host->state().devices;
    return pickDevice(known ? *known : host->connect(stop), name.device, name.remote);
}

std::shared_ptr<worker::Link> Workers::supervisorFor(const DeviceInfo& device, std::span<worker::Run> runs,
                                                     const std::stop_token& stop) {
    return device.remote().empty() ? supervisor() : hostOf(device.remote())->prepare(device, runs, stop);
}

std::shared_ptr<RemoteHost> Workers::hostOf(const std::string& name) {
    const Remote remote = findRemote(name);
    std::shared_ptr<RemoteHost> outdated; // It goes after the lock does, as that can take a moment.
    const std::scoped_lock lock(m_hostsMutex);
    std::shared_ptr<RemoteHost>& host = m_hosts[remote.name];
    if (!host || host->remote() != remote)
        outdated = std::exchange(host, std::make_shared<RemoteHost>(remote, m_onStatus));
    return host;
}

std::shared_ptr<RemoteHost> Workers::findHost(const std::string& id) {
    const std::scoped_lock lock(m_hostsMutex);
    const auto found = m_hosts.find(DeviceName(id).remote);
    return found == m_hosts.end() ? nullptr : found->second;
}

DeviceList Workers::connect(const std::string& id, const std::stop_token& stop) {
    const std::string remote = DeviceName(id).remote;
    return remote.empty() ? DeviceList() : hostOf(remote)->connect(stop);
}

RemoteHost::State Workers::stateOf(const std::string& id) {
    const auto host = findHost(id);
    return host ? host->state() : RemoteHost::State();
}

bool Workers::needsConnection(const std::string& id) {
    return !DeviceName(id).remote.empty() && !stateOf(id).devices;
}

void Workers::disconnect(const std::string& id) {
    if (const auto host = findHost(id))
        host->disconnect();
}

worker::Toolchain Workers::toolchain(ToolkitNeeds needs) {
    const std::scoped_lock lock(m_toolchainsMutex);
    for (const auto& [known, toolchain] : m_toolchains)
        if (known == needs)
            return toolchain;
    const auto turn = waitForCompiler({});
    return m_toolchains.emplace_back(needs, compiler()->call(worker::DescribeToolchain{needs})).second;
}

std::unique_lock<std::timed_mutex> Workers::waitForCompiler(const std::stop_token& stop) {
    std::unique_lock turn(m_compilerMutex, std::defer_lock);
    while (!stop.stop_requested())
        if (turn.try_lock_for(std::chrono::milliseconds(20)))
            return turn;
    throw stopped();
}

std::string Workers::scratchFolder(bool creates) try {
    if (creates && !m_scratch)
        m_scratch.emplace();
    return m_scratch ? m_scratch->path().string() : "";
} catch (const std::exception&) {
    return {}; // Compiles are then only slower.
}

Program Workers::compile(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop,
                         bool precompiles) {
    const auto turn = waitForCompiler(stop);
    return compiler()->call(worker::Compile{request, needs, scratchFolder(precompiles), precompiles},
                            {.stop = stop, .grace = kCompileGrace});
}

void Workers::warmUp(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop) {
    const auto turn = waitForCompiler(stop);
    compiler()->call(worker::WarmUp{{request, needs, scratchFolder(true), true}},
                     {.stop = stop, .grace = kCompileGrace});
}

} // namespace kpad
