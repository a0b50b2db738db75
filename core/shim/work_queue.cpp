#include "core/shim/work_queue.h"

#include <cfenv>
#include <thread>

namespace kpad::shim {

Ticket WorkQueue::submit(Job job, Pace pace) {
    if (pace == Pace::Brief && m_jobs.empty()) {
        job();
        return m_finished;
    }
    if (!m_hasThread)
        std::thread([this] { work(); }).detach();
    m_hasThread = true;
    m_jobs.push_back(std::move(job));
    m_changed.notify_all();
    return m_finished + m_jobs.size();
}

void WorkQueue::waitFor(Ticket ticket) {
    m_changed.wait(m_mutex, [&] { return isDone(ticket); });
}

void WorkQueue::takeTurn() {
    if (m_jobs.empty())
        return;
    m_jobs.emplace_back();
    waitFor(m_finished + m_jobs.size() - 1);
    finishFront();
}

void WorkQueue::work() {
    m_mutex.lock();
    for (;;) {
        m_changed.wait(m_mutex, [this] { return !m_jobs.empty() && m_jobs.front(); });
        std::fesetenv(FE_DFL_ENV); // The host program may flush denormals, or round another way.
        m_jobs.front()();
        finishFront();
        unlocked(std::this_thread::yield);
    }
}

void WorkQueue::finishFront() {
    m_jobs.pop_front();
    ++m_finished;
    m_changed.notify_all();
}

} // namespace kpad::shim
