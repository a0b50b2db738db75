#include "core/workers/analysis_worker.h"

#include "core/workers/roles.h"

namespace kpad::worker {

Link& AnalysisWorker::open(const Link::Options& options) {
    if (options.stop.stop_requested())
        throw stopped();
    if (!m_link) {
        m_link = std::make_unique<Link>(workerCommand(Role::Analysis), "The process that observes the kernel");
        m_link->call(m_open, options);
    }
    return *m_link;
}

} // namespace kpad::worker
