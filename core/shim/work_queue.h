#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace kpad::shim {

using Ticket = std::uint64_t;

/// The work of all the streams, done one job at a time in the order in which it was issued. No ordering that streams
/// and events can ask for contradicts that one.
///
/// Callers and jobs hold the driver's mutex. Every wait gives it up meanwhile.
class WorkQueue {
public:
    using Job = std::function<void()>;
    enum class Pace : std::uint8_t {
        Brief, ///< The caller does it at once if nothing is ahead of it.
        Open,  ///< It may wait for the host program, so the caller never does it.
    };

    explicit WorkQueue(std::mutex& mutex) : m_mutex(mutex) {}

    /// The job must not throw.
    Ticket submit(Job job, Pace pace);
    bool isDone(Ticket ticket) const { return ticket <= m_finished; }
    void waitFor(Ticket ticket);
    /// Waits for all that has been issued. Nothing later starts until the caller gives up the mutex.
    void takeTurn();

    /// For the long part of an open job.
    template <class Work>
    void unlocked(const Work& work) {
        const auto relock = [](std::mutex* mutex) { mutex->lock(); };
        m_mutex.unlock();
        const std::unique_ptr<std::mutex, decltype(relock)> guard(&m_mutex);
        work();
    }

private:
    [[noreturn]] void work();
    void finishFront();

    std::mutex& m_mutex;
    std::condition_variable_any m_changed;
    std::deque<Job> m_jobs; ///< The running one first. An empty one holds the place of a caller of takeTurn.
    Ticket m_finished = 0;
    bool m_hasThread = false;
};

} // namespace kpad::shim
