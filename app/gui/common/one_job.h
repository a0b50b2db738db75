#pragma once

#include "app/gui/common/latest_job.h"

namespace kpad::gui {

/// Runs a job that no later one replaces. `work` and `done` are as for LatestJob; nothing is called once `owner` has
/// gone.
template <class Work, class Done>
void runOnce(QObject* owner, Work work, Done done, const std::function<void(const QString&)>& failed) {
    auto* job = new LatestJob(owner);
    QObject::connect(job, &LatestJob::failed, owner, [job, failed](const QString& problem) {
        job->deleteLater();
        failed(problem);
    });
    job->run(std::move(work), [job, done = std::move(done)](const auto& result) {
        job->deleteLater();
        done(result);
    });
}

} // namespace kpad::gui
