#include "core/session/recent_programs.h"

#include "core/compile/header_files.h"

namespace kpad {

RecentPrograms::Found RecentPrograms::get(Workers& compiler, const CompileJob& job, const std::stop_token& stop,
                                          bool precompiles) {
    const auto isUnderWay = [&](const auto& entry) { return !entry->program && entry->job == job; };
    const auto isCurrent = [&](const auto& entry) {
        return entry->job == job && areUnchanged(entry->program->headers);
    };
    std::unique_lock lock(m_mutex);
    // A save waits for the compile that began while the user paused.
    if (!m_finished.wait(lock, stop, [&] { return std::ranges::none_of(m_entries, isUnderWay); }))
        throw stopped();
    if (const auto known = std::ranges::find_if(m_entries, isCurrent); known != m_entries.end()) {
        std::rotate(m_entries.begin(), known, known + 1);
        return {m_entries.front()->program};
    }
    const auto entry = m_entries.emplace_front(std::make_shared<Entry>(Entry{job}));
    m_entries.resize(std::min(m_entries.size(), kKept));
    lock.unlock();
    try {
        auto program = std::make_shared<const Program>(compiler.compile(job.request, job.needs, stop, precompiles));
        lock.lock();
        entry->program = std::move(program);
    } catch (...) {
        lock.lock();
        std::erase(m_entries, entry);
        m_finished.notify_all();
        throw;
    }
    m_finished.notify_all();
    return {entry->program, true};
}

} // namespace kpad
