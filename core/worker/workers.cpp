#include "core/worker/workers.h"

#include "core/support/text.h"

namespace kpad {
namespace {

/// A compile that is nearly done is worth finishing: the compiler stays warm, and the answer may be asked for again.
constexpr std::chrono::milliseconds kCompileGrace(700);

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

DeviceInfo Workers::device(const std::string& id) {
    if (id == kCpuDeviceId)
        return cpuDeviceInfo();
    const DeviceList list = devices();
    std::vector<std::string> ids;
    for (const DeviceInfo& info : list.devices) {
        if (id == "auto" || id == info.id || (id == "cuda" && !info.isCpu()))
            return info;
        ids.push_back(info.id);
    }
    if (!id.starts_with("cuda"))
        throw badInput("'{}' is not a device. Write auto, cpu or cuda:N.", excerpt(id));
    throw unavailable("There is no device {}; this machine has {}.{}", excerpt(id), join(ids, ", "),
                      list.whyNoGpu.empty() ? "" : " " + list.whyNoGpu);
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
