#include "app/gui/common/latest_job.h"

namespace kpad::gui {

LatestJob::LatestJob(QObject* parent) : QObject(parent) {
    connect(&m_watcher, &QFutureWatcherBase::finished, this, [this] {
        const Delivery deliver = m_watcher.future().takeResult();
        m_isBusy = false;
        startPending();
        deliver();
    });
}

void LatestJob::enqueue(std::function<Delivery()> job) {
    m_pending = std::move(job);
    startPending();
}

void LatestJob::startPending() {
    if (m_isBusy || !m_pending)
        return;
    m_isBusy = true;
    // `this` is only carried along; it is used on the UI thread, and only while the watcher lives.
    m_watcher.setFuture(QtConcurrent::run([this, job = std::exchange(m_pending, {})]() -> Delivery {
        try {
            return job();
        } catch (const std::exception& error) {
            return [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        }
    }));
}

} // namespace kpad::gui
