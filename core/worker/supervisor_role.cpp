#include "core/data/array_file.h"
#include "core/setup/array_source.h"
#include "core/worker/buffer_store.h"
#include "core/worker/roles.h"
#include "core/worker/runner_handle.h"

#include <thread>

namespace kpad::worker {
namespace {

class Supervisor {
public:
    explicit Supervisor(Channel& channel) : m_channel(channel) {}

    /// Each request gets a thread, so that a view can scroll while a kernel runs or a large buffer is summed.
    void dispatch(Packet packet) {
        const std::scoped_lock lock(m_requestsMutex);
        if (packet.is<Stop>()) {
            if (const auto request = m_requests.find(packet.id); request != m_requests.end())
                request->second.request_stop();
            return;
        }
        std::stop_token stop = m_requests[packet.id].get_token();
        std::thread([this, packet = std::move(packet), stop = std::move(stop)] {
            handle(packet, stop);
            const std::scoped_lock done(m_requestsMutex);
            m_requests.erase(packet.id);
        }).detach();
    }

private:
    void handle(const Packet& packet, const std::stop_token& stop) {
        if (packet.is<ReleaseOutcome>()) {
            m_store.release(decode<ReleaseOutcome>(packet.body).outcome);
            return;
        }
        const auto devices = [this](const ListDevices&) {
            const std::scoped_lock lock(m_runnerMutex);
            return m_runner.listDevices();
        };
        const auto save = [this](const SaveArray& request) {
            const auto view = m_store.view(request.source);
            writeArray(request.path, request.name, view.form, view.elements.bytes, view.records);
            return Nothing{};
        };
        const auto elements = [this](const auto& request, const auto& use) {
            return use(m_store.view(request.source).elements);
        };
        const bool known =
            answer<ListDevices>(m_channel, packet, devices) || answer<SaveArray>(m_channel, packet, save) ||
            answer<Run>(m_channel, packet, [&](Run request) { return run(std::move(request), packet.id, stop); }) ||
            answer<ReadSlice>(
                m_channel, packet,
                [&](const ReadSlice& r) { return elements(r, [&](const ArrayView& a) { return a.copy(r.slice); }); }) ||
            answer<Summarize>(m_channel, packet, [&](const Summarize& r) { return elements(r, summarize); }) ||
            answer<CountBins>(m_channel, packet,
                              [&](const CountBins& r) {
                                  return elements(r, [&](const ArrayView& a) { return histogramOf(a, r.maxBins); });
                              }) ||
            answer<TraceEnvelope>(m_channel, packet, [&](const TraceEnvelope& r) {
                return elements(r, [&](const ArrayView& a) { return envelopeOf(a, r.start, r.count, r.maxBuckets); });
            });
        if (!known)
            answerOthers(m_channel, packet);
    }

    RunReport run(Run request, std::uint64_t id, const std::stop_token& stop) {
        const std::scoped_lock lock(m_runnerMutex);
        Execute job{std::move(request)};
        const Plan& plan = job.run.plan;
        RunReport report;
        try {
            if (job.run.options.keepFrames)
                report.frameSteps = frameSteps(plan);
            const Stopwatch filling;
            StoredBuffers buffers = m_store.prepare(plan, report.frameSteps.size(), stop);
            report.fillMs = filling.milliseconds();

            std::vector<const Descriptor*> memory;
            for (const StoredBuffer& buffer : buffers) {
                job.inputIds.push_back(buffer.input->id);
                memory.insert(memory.end(), {&buffer.input->memory.descriptor(), &buffer.output->descriptor(),
                                             &buffer.frames->descriptor()});
            }
            const auto forward = [&](const Progress& progress) { send(m_channel, Packet::of(id, progress)); };
            const Execution execution = m_runner.execute(job, memory, stop, forward, report.printed);
            report.timings = execution.timings;
            const StoredBuffers unswapped = buffers;
            for (std::size_t i = 0; i < buffers.size(); ++i)
                buffers[i].output = unswapped.at(execution.storageOf.at(i)).output;

            for (const PlannedExpectation& expectation : plan.expectations)
                report.verdicts.push_back(check(expectation, plan, buffers));
            report.outcome = m_store.keep(std::move(buffers));
        } catch (const std::exception& error) {
            report.failure = Failure::from(error);
        }
        return report;
    }

    static Verdict check(const PlannedExpectation& expectation, const Plan& plan, const StoredBuffers& buffers) try {
        const StoredBuffer& buffer = buffers.at(expectation.buffer);
        return checkExpectation(expectation, buffer.form, buffer.output->bytes());
    } catch (const Error& error) {
        throw badInput("expect.{}: {}", plan.buffers[expectation.buffer].name, error.what());
    }

    Channel& m_channel;
    BufferStore m_store;
    std::mutex m_runnerMutex;
    RunnerHandle m_runner;
    std::mutex m_requestsMutex;
    std::map<std::uint64_t, std::stop_source> m_requests;
};

} // namespace

void serveAsSupervisor(Channel& channel) {
    // Never destroyed: its threads may be at work when the process ends.
    static auto* const supervisor = new Supervisor(channel);
    while (auto packet = receive(channel))
        supervisor->dispatch(std::move(*packet));
}

} // namespace kpad::worker
