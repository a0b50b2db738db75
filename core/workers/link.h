#pragma once

#include "core/platform/child_process.h"
#include "core/workers/wire.h"

#include <condition_variable>
#include <deque>
#include <stop_token>
#include <thread>

namespace kpad {

/// Another machine could not be reached, or has stopped answering. It says nothing about the kernel.
class DeviceLost : public Error {
public:
    explicit DeviceLost(const std::string& message) : Error(Status::Unavailable, message) {}
};

namespace worker {

/// How a link to another machine ended, unless we ended it.
struct LinkEnding {
    enum class Cause : std::uint8_t { Closed, Silent, Garbled, Refused };

    Cause cause = Cause::Closed;
    bool wasGreeted = false;
    std::string detail;  ///< How the command ended, or why we refused the worker.
    std::string printed; ///< The command's last words.
};

/// A worker process, as its client sees it. Any number of threads may have requests out at once.
class Link {
public:
    struct Options {
        std::stop_token stop;
        /// How long a stopped request may go on before the worker is killed.
        std::chrono::milliseconds grace{5000};
        std::function<void(const Progress&)> onProgress;
        bool isAbandonedAtStop = false; ///< Then the worker is left to finish it.
    };

    /// For a worker that another program, such as ssh, reaches.
    struct Distance {
        std::chrono::milliseconds longestSilence;
        bool mayQueue = false; ///< Then it may take any time to start.
        std::function<std::string(const LinkEnding&)> explain;
    };

    /// `title` names the worker in errors: "The compiler".
    Link(const std::vector<std::string>& command, std::string title, std::optional<Distance> distance = {});
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    bool isRemote() const { return m_distance.has_value(); }
    /// Asks it, and waits for the answer.
    bool isAlive();
    bool hasEnded();
    /// Whether the worker has greeted us, or gone, within that time.
    bool waitForStart(std::chrono::milliseconds patience);
    /// The last line that the command printed while it was starting.
    std::string latestWords();
    /// Hangs up without waiting. Requests, now and later, fail with `reason`.
    void end(const std::string& reason);

    /// Waits for the reply. Throws the worker's failure, or an error that says how the worker ended.
    template <class Request>
    typename Request::Reply call(const Request& request, const Options& options) {
        return decode<typename Request::Reply>(replyBody(exchange(Packet::of(0, request), options)));
    }

    template <class Request>
    typename Request::Reply call(const Request& request) {
        return call(request, Options{});
    }

    /// Sends a message that gets no reply. It never waits.
    template <class Message>
    void tell(const Message& message) {
        const std::scoped_lock lock(m_mutex);
        post(Packet::of(0, message));
    }

private:
    Packet exchange(Packet request, const Options& options);
    void post(Packet packet);
    std::optional<Packet> receiveHello();
    LinkEnding readPackets();
    void finish(LinkEnding ending);
    void writePackets();
    void exchangeHeartbeats(std::chrono::milliseconds longestSilence, bool mayQueue);

    std::string m_title;
    std::optional<Distance> m_distance;
    ChildProcess m_child;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::uint64_t m_nextId = 1;
    std::map<std::uint64_t, std::deque<Packet>> m_inboxes;
    std::deque<Packet> m_outbox;
    bool m_isGreeted = false;
    std::string m_printed;
    std::string m_ending; ///< Empty while the worker lives.
    std::vector<std::jthread> m_threads;
};

} // namespace worker
} // namespace kpad
