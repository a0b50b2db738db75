#include "core/data/array_file.h"
#include "core/workers/buffer_store.h"
#include "core/workers/file_store.h"
#include "core/workers/roles.h"
#include "core/workers/run_service.h"
#include "core/workers/runner_pool.h"
#include "core/workers/validation.h"

#include <cstdlib>
#include <thread>

namespace kpad::worker {
namespace {

/// A connection that dies silently never closes, and would leave us holding the GPU and perhaps a cluster's job.
void exchangeHeartbeats(Channel& channel, Heartbeat heartbeat) {
    const std::chrono::milliseconds interval(heartbeat.intervalMs);
    std::thread([&channel, heartbeat, interval] {
        while (send(channel, Packet::of(0, heartbeat)))
            std::this_thread::sleep_for(interval);
    }).detach();
    std::thread([&channel, interval] {
        for (int missed = 0; missed < 3 * Heartbeat::kMostMissed;) {
            const std::uint64_t heard = channel.receivedBytes();
            std::this_thread::sleep_for(interval);
            missed = channel.receivedBytes() == heard ? missed + 1 : 0;
        }
        std::quick_exit(0);
    }).detach();
}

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
        if (packet.is<Heartbeat>()) {
            if (!std::exchange(m_hasHeartbeat, true))
                exchangeHeartbeats(m_channel, decode<Heartbeat>(packet.body));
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
            release(packet);
            return;
        }
        const auto devices = [this](const ListDevices&) { return m_runners.borrow({})->listDevices(); };
        const auto save = [this](const SaveArray& request) {
            const auto view = m_store.view(request.source);
            writeArray(request.path, request.name, view.form, view.elements.bytes, view.records, request.stretches);
            return Nothing{};
        };
        const auto compare = [this](const CompareBuffers& request) {
            const auto got = m_store.view(request.got);
            const auto want = m_store.view(request.want);
            require(got.elements.count() == want.elements.count(), "a buffer's size");
            return compareArrays(got.elements, want.elements, request.tolerance);
        };
        const auto elements = [this](const auto& request, const auto& use) {
            return use(m_store.view(request.source).elements);
        };
        const auto forward = [&](const Progress& progress) { send(m_channel, Packet::of(packet.id, progress)); };
        const bool known =
            answer<ListDevices>(m_channel, packet, devices) || answer<SaveArray>(m_channel, packet, save) ||
            answer<CompareBuffers>(m_channel, packet, compare) ||
            answer<FindFiles>(m_channel, packet, std::bind_front(&FileStore::find, &m_files)) ||
            answer<StoreFile>(m_channel, packet, std::bind_front(&FileStore::store, &m_files)) ||
            answer<Run>(
                m_channel, packet,
                [&](const Run& request) {
                    return RunService(m_store, *m_runners.borrow(request.device, stop), stop, forward).run(request);
                }) ||
            answer<Measure>(m_channel, packet,
                            [&](const Measure& request) {
                                return RunService(m_store, *m_runners.borrow(request.sides.at(0).device, stop), stop,
                                                  forward)
                                    .measure(request);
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

    void release(const Packet& packet) try {
        m_store.release(decode<ReleaseOutcome>(packet.body).outcome);
    } catch (const Error&) {
        return; // Nobody waits to hear that it was damaged.
    }

    Channel& m_channel;
    BufferStore m_store;
    FileStore m_files;
    RunnerPool m_runners;
    bool m_hasHeartbeat = false;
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
