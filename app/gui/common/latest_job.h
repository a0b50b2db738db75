#pragma once

#include <QFutureWatcher>
#include <QtConcurrentRun>

#include <functional>
#include <memory>
#include <thread>

namespace kpad::gui {

/// Runs jobs off the UI thread, one at a time. A job that has not yet started gives way to a newer one, so a view
/// may ask for data on every scroll.
class LatestJob : public QObject {
    Q_OBJECT
public:
    explicit LatestJob(QObject* parent = nullptr);

    /// `work` must own all that it uses. `done` gets its result on the UI thread, unless this has been destroyed.
    template <class Work, class Done>
    void run(Work work, Done done) {
        enqueue([work = std::move(work), done = std::move(done)]() -> Delivery {
            return [result = work(), done] { done(result); };
        });
    }

    bool isBusy() const { return m_isBusy; }
    void dropPending() { m_pending = {}; }

signals:
    void failed(const QString& message);

private:
    using Delivery = std::function<void()>;

    void enqueue(std::function<Delivery()> job);
    void startPending();

    QFutureWatcher<Delivery> m_watcher;
    std::function<Delivery()> m_pending;
    bool m_isBusy = false;
};

/// As make_shared, for a value that takes too long to free on the UI thread.
template <class Value, class... Arguments>
std::shared_ptr<Value> shareLarge(Arguments&&... arguments) {
    return {new Value(std::forward<Arguments>(arguments)...),
            [](Value* value) { std::thread([value] { delete value; }).detach(); }};
}

} // namespace kpad::gui
