#pragma once

#include "core/support/child_process.h"
#include "core/worker/wire.h"

#include <condition_variable>
#include <deque>
#include <stop_token>
#include <thread>

namespace kpad::worker {

/// A worker process, as its client sees it. Any number of threads may have requests out at once.
class Link {
public:
    struct Options {
        std::stop_token stop;
        /// How long a stopped request may go on before the worker is killed.
        std::chrono::milliseconds grace{5000};
        std::function<void(const Progress&)> onProgress;
    };

    /// `title` names the worker in errors: "The compiler".
    Link(const std::vector<std::string>& command, std::string title);
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link();

    /// Asks it, and waits for the answer.
    bool isAlive();

    /// Waits for the reply. Throws the worker's failure, or an error that says how the worker ended.
    template <class Request>
    typename Request::Reply call(const Request& request, const Options& options) {
        return decode<typename Request::Reply>(replyBody(exchange(Packet::of(0, request), options)));
    }

    template <class Request>
    typename Request::Reply call(const Request& request) {
        return call(request, Options{});
    }

    /// Sends a message that gets no reply.
    template <class Message>
    void tell(const Message& message) {
        send(m_child.channel(), Packet::of(0, message));
    }

private:
    Packet exchange(Packet request, const Options& options);
    void readPackets();

    std::string m_title;
    ChildProcess m_child;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::uint64_t m_nextId = 1;
    std::map<std::uint64_t, std::deque<Packet>> m_inboxes;
    std::string m_ending; ///< Empty while the worker lives.
    std::thread m_reader;
};

} // namespace kpad::worker
