#include "core/workers/runner_handle.h"

#include "core/device/cuda/cuda_device.h"
#include "core/workers/roles.h"

namespace kpad::worker {

using namespace std::chrono_literals;

ChildProcess& RunnerHandle::ensureRunning() {
    if (!m_child || !send(m_child->channel(), Packet::of(0, Ping{})) || !receive(m_child->channel())) {
        m_child = std::make_unique<ChildProcess>(workerCommand(Role::Runner));
        checkHello(next());
    }
    return *m_child;
}

std::optional<Packet> RunnerHandle::poll() {
    if (!m_child->waitForMessage(10ms))
        return std::nullopt;
    auto packet = receive(m_child->channel());
    if (!packet)
        throw engine::KernelError({.kind = engine::Fault::Kind::RunnerDied, .detail = m_child->reap()});
    return packet;
}

Packet RunnerHandle::next() {
    for (;;)
        if (auto packet = poll())
            return std::move(*packet);
}

DeviceList RunnerHandle::listDevices() {
    try {
        send(ensureRunning().channel(), Packet::of(0, ListDevices{}));
        return decode<DeviceList>(replyBody(next()));
    } catch (const Error& error) { // A broken driver must not take the CPU engine with it.
        m_child.reset();
        return {{cpuDeviceInfo()}, error.what()};
    }
}

std::string RunnerHandle::call(const Packet& request, const std::vector<const Descriptor*>& memory, double timeout,
                               const std::stop_token& stop, const std::function<void(const Progress&)>& onProgress,
                               std::string& printed) {
    ChildProcess& child = ensureRunning();

    try {
        child.takePrinted();
        send(child.channel(), request);
        for (const Descriptor* descriptor : memory)
            child.channel().sendDescriptor(*descriptor);

        Stopwatch launches;
        for (bool isLaunching = false; !stop.stop_requested();) {
            const auto packet = poll();
            if (packet && !packet->is<Progress>()) {
                std::string reply(replyBody(*packet));
                printed = child.takePrinted();
                return reply;
            }
            if (packet) {
                const auto progress = decode<Progress>(packet->body);
                if (!std::exchange(isLaunching, progress.phase == Progress::Phase::Launching))
                    launches = {};
                onProgress(progress);
            }
            if (isLaunching && timeout > 0 && launches.milliseconds() > 1000 * timeout)
                throw engine::KernelError({.kind = engine::Fault::Kind::TimedOut, .seconds = timeout});
        }
        throw stopped();
    } catch (const Error&) {
        child.reap();
        printed = child.takePrinted();
        m_child.reset();
        if (const auto assertion = cuda::takeFailedAssertion(printed))
            throw engine::KernelError(*assertion);
        throw;
    }
}

} // namespace kpad::worker
