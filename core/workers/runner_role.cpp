#include "core/device/cuda/printf_log.h"
#include "core/platform/shared_memory.h"
#include "core/workers/roles.h"
#include "core/workers/wire.h"

#include <cstdio>
#include <list>

namespace kpad::worker {
namespace {

class Runner {
public:
    explicit Runner(Channel& channel) : m_channel(channel) {}

    Execution execute(const Execute& request, std::uint64_t id) {
        std::list<SharedMemory> mappings;
        const auto buffers = receiveBuffers(request, mappings);
        // The driver prints through the C library, whose buffer must be emptied before the reply, good or bad.
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> flushAtEnd(stdout, std::fflush);
        const Run& run = request.run;
        const ExecutionHooks hooks{[&] { report(id, Progress::Phase::Launching, 0); },
                                   [&](double share) {
                                       if (isReportDue())
                                           report(id, Progress::Phase::Launching, share);
                                   },
                                   [&] { report(id, Progress::Phase::Downloading, 1); }};
        // Samples, whose text nobody reads, keep the driver's printf, so that they time the code as it was compiled.
        const DeviceCode code = run.device == kCpuDeviceId ? run.code : cuda::withLoggedPrintf(run.code);
        return Executor(deviceFor(run), run.plan, buffers, hooks).run(code, run.options.hostThreads);
    }

    Sample::Reply sample(const Sample& request, std::uint64_t id) {
        std::list<SharedMemory> mappings;
        std::list<std::vector<HostBuffer>> buffers;
        std::vector<std::unique_ptr<Device>> devices;
        std::list<Executor> executors;
        std::vector<Executor*> sides;
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> flushAtEnd(stdout, std::fflush);
        // Leaving the phase and entering it again gives each sample the whole time-out.
        const auto startSample = [&](double share) {
            report(id, Progress::Phase::Downloading, share);
            report(id, Progress::Phase::Launching, share);
        };
        // Moving large buffers is slow, and no part of a kernel's time.
        const ExecutionHooks hooks{.onLaunchesBegin = [&] { startSample(0); },
                                   .onLaunchesEnd = [&] { report(id, Progress::Phase::Downloading, 0); }};
        for (const Execute& side : request.sides) {
            const Run& run = side.run;
            Device& device = sides.empty() ? deviceFor(run) : *devices.emplace_back(openDevice(run.device));
            sides.push_back(
                &executors.emplace_back(device, run.plan, buffers.emplace_back(receiveBuffers(side, mappings)), hooks));
        }
        for (std::size_t i = 0; i < sides.size(); ++i)
            sides[i]->run(request.sides[i].run.code, request.sides[i].run.options.hostThreads);
        startSample(0);
        return takeSamples(sides, request.method, [&](double share) {
            if (isReportDue())
                startSample(share);
        });
    }

private:
    std::vector<HostBuffer> receiveBuffers(const Execute& request, std::list<SharedMemory>& mappings) {
        const auto nextMemory = [&] { return mappings.emplace_back(m_channel.receiveDescriptor()).bytes(); };
        std::vector<HostBuffer> buffers;
        for (const PlannedBuffer& buffer : request.run.plan.buffers)
            buffers.push_back({buffer.name, sizeOf(buffer.form.type), request.inputIds.at(buffers.size()), nextMemory(),
                               nextMemory(), nextMemory()});
        return buffers;
    }

    bool isReportDue() const { return m_sinceReport.milliseconds() > 100; }

    void report(std::uint64_t id, Progress::Phase phase, double share) {
        m_sinceReport = {};
        send(m_channel, Packet::of(id, Progress{phase, share > 0 ? std::min(share, 1.0) : 0}));
    }

    Device& deviceFor(const Run& run) {
        // What a kernel took from a GPU's heap stays taken until the context goes.
        if (!m_device || m_deviceId != run.device || m_usedHeap) {
            m_device.reset();
            m_device = openDevice(run.device);
            m_deviceId = run.device;
        }
        m_usedHeap = run.code.ptx.find(" malloc") != std::string::npos;

        return *m_device;
    }

    Channel& m_channel;
    std::string m_deviceId;
    std::unique_ptr<Device> m_device;
    bool m_usedHeap = false;
    Stopwatch m_sinceReport;
};

} // namespace

void serveAsRunner(Channel& channel) {
    Runner runner(channel);
    while (const auto packet = receive(channel))
        if (!answer<ListDevices>(channel, *packet, [](const ListDevices&) { return listDevices(); }) &&
            !answer<Sample>(channel, *packet,
                            [&](const Sample& request) { return runner.sample(request, packet->id); }) &&
            !answer<Execute>(channel, *packet,
                             [&](const Execute& request) { return runner.execute(request, packet->id); }))
            answerOthers(channel, *packet);
}

} // namespace kpad::worker
