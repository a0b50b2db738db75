#include "core/worker/analyst.h"

#include "core/worker/roles.h"

namespace kpad::worker {

Link& Analyst::open(const Link::Options& options) {
    if (options.stop.stop_requested())
        throw stopped();
    if (!m_link) {
        m_link = std::make_unique<Link>(workerCommand(Role::Analyst), "The process that observes the kernel");
        m_link->call(m_open, options);
    }
    return *m_link;
}

} // namespace kpad::worker
