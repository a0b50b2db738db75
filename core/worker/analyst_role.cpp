#include "core/device/cpu/cpu_device.h"
#include "core/engine/observers/check/checker.h"
#include "core/engine/observers/profiler.h"
#include "core/engine/observers/step/stepper.h"
#include "core/engine/observers/writers.h"
#include "core/worker/analyst_messages.h"
#include "core/worker/buffer_store.h"
#include "core/worker/roles.h"
#include "core/worker/wire.h"
#include <numeric>

namespace kpad::worker {
namespace {

/// The buffer whose memory holds another's contents after the loop's swaps.
const PlannedBuffer& finalStorageOf(const Plan& plan, std::size_t buffer) {
    std::vector<std::size_t> storage(plan.buffers.size());
    std::iota(storage.begin(), storage.end(), 0);
    for (std::uint64_t step = 1; step < plan.stepCount && !plan.swaps.empty(); ++step)
        for (const auto& [first, second] : plan.swaps)
            std::swap(storage[first], storage[second]);
    return plan.buffers[storage.at(buffer)];
}

class AnalystService {
public:
    AnalystService(Channel& channel, Run run)
        : m_channel(channel), m_run(std::move(run)), m_buffers(m_store.prepare(m_run.plan, 0, {})) {}

    bool serve(const Packet& packet) {
        m_requestId = packet.id;
        m_sinceRequest = {};
        if (packet.is<Step>())
            step(decode<Step>(packet.body).script);
        return answer<CheckRun>(m_channel, packet, std::bind_front(&AnalystService::check, this)) ||
               answer<ProfileRun>(m_channel, packet, std::bind_front(&AnalystService::profile, this)) ||
               answer<MapWriters>(m_channel, packet, std::bind_front(&AnalystService::mapWriters, this)) ||
               answer<TraceElement>(m_channel, packet, std::bind_front(&AnalystService::trace, this));
    }

private:
    struct Rewind {};

    /// Gives the milliseconds of the launches.
    double observe(engine::LaunchObserver& observer, unsigned hostThreads = 1, engine::EngineOptions options = {}) {
        std::vector<HostBuffer> buffers;
        for (std::size_t i = 0; i < m_buffers.size(); ++i)
            buffers.push_back({m_run.plan.buffers[i].name, sizeOf(m_buffers[i].form.type), m_buffers[i].input->id,
                               m_buffers[i].input->memory.bytes(), m_buffers[i].output->bytes()});
        Stopwatch sinceReport;
        const auto report = [&](double share) {
            const double timeout = m_run.options.timeoutSeconds;
            if (timeout > 0 && m_sinceRequest.milliseconds() > 1000 * timeout)
                throw Error(Status::Fault, fmt::format("It ran past its time-out of {} s, {:.0f}% of the way through.",
                                                       timeout, 100 * share));
            if (sinceReport.milliseconds() > 100) {
                sinceReport = {};
                send(m_channel, Packet::of(m_requestId, Progress{.share = share}));
            }
        };
        m_device = makeCpuDevice(options, &observer);
        return Executor(*m_device, m_run.plan, buffers, {.onProgress = report})
            .run(m_run.code, hostThreads)
            .timings.kernelMs();
    }

    CheckReport check(const CheckRun& request) {
        std::set<std::string> watched;
        for (std::size_t i = 0; i < m_buffers.size(); ++i)
            if (isAnimated(m_run.plan, i))
                watched.insert(m_run.plan.buffers[i].name);
        for (CheckReport report;;) {
            engine::Checker checker(m_subject, request.unsetLines, watched);
            try {
                report.milliseconds = observe(checker);
            } catch (const engine::Checker::MustRestart&) {
                continue;
            } catch (const std::exception& error) {
                report.failure = Failure::from(error);
            }
            report.findings = checker.findings();
            report.badReads = checker.badReads();
            report.memoryBytes = checker.memoryBytes();
            return report;
        }
    }

    ProfileReport profile(const ProfileRun& /*request*/) {
        engine::Profiler profiler(m_subject);
        const double milliseconds = observe(profiler, m_run.options.hostThreads);
        return {profiler.profiles(), milliseconds};
    }

    engine::WriterMap mapWriters(const MapWriters& request) {
        engine::WriterMapper mapper(m_subject, finalStorageOf(m_run.plan, request.buffer));
        observe(mapper);
        return std::move(mapper.map);
    }

    engine::ElementOrigin trace(const TraceElement& request) {
        const PlannedBuffer& buffer = m_run.plan.buffers.at(request.buffer);
        const engine::NamedArray array{buffer.name, engine::arrayOf(engine::elementOf(buffer), buffer.form.bytes())};
        engine::ElementOrigin origin{array.elementAt(request.byte)};
        for (int run = 0; run < (origin.point ? 2 : 1); ++run) {
            engine::ElementTracer tracer(m_subject, finalStorageOf(m_run.plan, request.buffer).name, request.byte,
                                         origin);
            observe(tracer);
            origin = tracer.origin();
        }
        return origin;
    }

    /// The run stands still in `next` while that waits for a longer script. Any other script starts it again.
    [[noreturn]] void step(std::vector<engine::StepCommand> script) {
        std::size_t done = 0;
        const auto next = [&](const std::function<engine::StepView()>& view) {
            while (done == script.size()) {
                send(m_channel, {m_requestId, std::string(kReplyName), encode(view())});
                const auto previous = std::exchange(script, awaitScript());
                if (!std::ranges::equal(previous, std::span(script).first(std::min(script.size(), previous.size()))))
                    throw Rewind();
            }
            m_sinceRequest = {};
            return script[done++];
        };
        for (;; done = 0) {
            try {
                engine::StepView end{.isOver = true, .news = "The run has ended."};
                try {
                    engine::Stepper stepper(m_subject, next);
                    observe(stepper, 1, {.plain = true});
                } catch (const std::exception& error) {
                    end.news = error.what();
                }
                for (;;)
                    next([&] { return end; });
            } catch (const Rewind&) {
                continue;
            }
        }
    }

    std::vector<engine::StepCommand> awaitScript() {
        while (const auto packet = receive(m_channel)) {
            m_requestId = packet->id;
            if (packet->is<Step>())
                return decode<Step>(packet->body).script;
        }
        std::quick_exit(0);
    }

    Channel& m_channel;
    Run m_run;
    engine::Subject m_subject{m_run.code, m_run.plan};
    BufferStore m_store;
    StoredBuffers m_buffers;
    std::unique_ptr<Device> m_device; ///< Kept after a run, as an observer's results refer to its code.
    std::uint64_t m_requestId = 0;
    Stopwatch m_sinceRequest;
};

} // namespace

void serveAsAnalyst(Channel& channel) {
    std::optional<AnalystService> service;
    const auto open = [&](const OpenRun& request) {
        service.emplace(channel, request.run);
        return Nothing{};
    };
    while (const auto packet = receive(channel))
        if (!answer<OpenRun>(channel, *packet, open) && !(service && service->serve(*packet)) && !packet->is<Stop>())
            answerOthers(channel, *packet);
}

} // namespace kpad::worker
