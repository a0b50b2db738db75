#include "core/worker/workers.h"

#include "core/support/text.h"

namespace kpad {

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
    const std::scoped_lock lock(m_compilerMutex);
    for (const auto& [known, toolchain] : m_toolchains)
        if (known == needs)
            return toolchain;
    return m_toolchains.emplace_back(needs, compiler()->call(worker::DescribeToolchain{needs})).second;
}

Program Workers::compile(const CompileRequest& request, ToolkitNeeds needs, const std::stop_token& stop) {
    const std::scoped_lock lock(m_compilerMutex);
    // A compile that is nearly done is worth finishing: the compiler stays warm, and the answer may be asked for again.
    return compiler()->call(worker::Compile{request, needs}, {.stop = stop, .grace = std::chrono::milliseconds(300)});
}

} // namespace kpad
