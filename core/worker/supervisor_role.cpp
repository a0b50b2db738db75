#include "core/data/array_file.h"
#include "core/worker/buffer_store.h"
#include "core/worker/roles.h"
#include "core/worker/run_service.h"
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
        const auto compare = [this](const CompareBuffers& request) {
            Comparison comparison(m_store.view(request.got).elements, request.tolerance);
            comparison.add(0, m_store.view(request.want).elements);
            return comparison.verdict();
        };
        const auto elements = [this](const auto& request, const auto& use) {
            return use(m_store.view(request.source).elements);
        };
        const auto forward = [&](const Progress& progress) { send(m_channel, Packet::of(packet.id, progress)); };
        const bool known =
            answer<ListDevices>(m_channel, packet, devices) || answer<SaveArray>(m_channel, packet, save) ||
            answer<CompareBuffers>(m_channel, packet, compare) ||
            answer<Run>(m_channel, packet,
                        [&](const Run& request) {
                            const std::scoped_lock lock(m_runnerMutex);
                            return RunService(m_store, m_runner, stop, forward).run(request);
                        }) ||
            answer<Measure>(m_channel, packet,
                            [&](const Measure& request) {
                                const std::scoped_lock lock(m_runnerMutex);
                                return RunService(m_store, m_runner, stop, forward).measure(request);
                            }) ||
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
