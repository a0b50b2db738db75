#include "core/support/shared_memory.h"
#include "core/worker/roles.h"
#include "core/worker/wire.h"

#include <cstdio>
#include <list>

namespace kpad::worker {
namespace {

class Runner {
public:
    explicit Runner(Channel& channel) : m_channel(channel) {}

    Execution execute(const Execute& request, std::uint64_t id) {
        const Run& run = request.run;
        std::list<SharedMemory> mappings;
        const auto nextMemory = [&] { return mappings.emplace_back(m_channel.receiveDescriptor()).bytes(); };
        std::vector<HostBuffer> buffers;
        for (const PlannedBuffer& buffer : run.plan.buffers)
            buffers.push_back({buffer.name, sizeOf(buffer.form.type), request.inputIds.at(buffers.size()), nextMemory(),
                               nextMemory(), nextMemory()});

        // What a kernel took from a GPU's heap stays taken until the context goes.
        if (!m_device || m_deviceId != run.device || m_usedHeap) {
            m_device.reset();
            m_device = openDevice(run.device);
            m_deviceId = run.device;
        }
        m_usedHeap = run.code.ptx.find(" malloc") != std::string::npos;

        Stopwatch sinceReport;
        const auto report = [&](Progress::Phase phase, double share) {
            sinceReport = {};
            send(m_channel, Packet::of(id, Progress{phase, share}));
        };
        const auto reportSometimes = [&](double share) {
            if (sinceReport.milliseconds() > 100)
                report(Progress::Phase::Launching, share);
        };
        // The driver prints through the C library, whose buffer must be emptied before the reply, good or bad.
        const std::unique_ptr<std::FILE, int (*)(std::FILE*)> flushAtEnd(stdout, std::fflush);
        return kpad::execute(*m_device, run.code, run.plan, buffers, run.options.hostThreads,
                             {[&] { report(Progress::Phase::Launching, 0); }, reportSometimes,
                              [&] { report(Progress::Phase::Downloading, 1); }});
    }

private:
    Channel& m_channel;
    std::string m_deviceId;
    std::unique_ptr<Device> m_device;
    bool m_usedHeap = false;
};

} // namespace

void serveAsRunner(Channel& channel) {
    Runner runner(channel);
    while (const auto packet = receive(channel))
        if (!answer<ListDevices>(channel, *packet, [](const ListDevices&) { return listDevices(); }) &&
            !answer<Execute>(channel, *packet,
                             [&](const Execute& request) { return runner.execute(request, packet->id); }))
            answerOthers(channel, *packet);
}

} // namespace kpad::worker
