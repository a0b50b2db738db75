#pragma once

#include "app/gui/common/latest_job.h"
#include "app/gui/common/qt_text.h"

#include <stop_token>

namespace kpad::gui {

/// One long job at a time. A new one stops the last, whose result or failure is then dropped.
class StoppableJob : public QObject {
    Q_OBJECT

public:
    ~StoppableJob() override { m_stop.request_stop(); }

    /// `work` takes a stop token, and is otherwise as for LatestJob.
    template <class Work, class Done>
    void run(Work work, Done done) {
        using Value = std::invoke_result_t<Work, std::stop_token>;
        using Answer = std::pair<std::optional<Value>, QString>;
        std::exchange(m_stop, {}).request_stop();
        m_job.run(
            [work = std::move(work), stop = m_stop.get_token()]() -> Answer {
                try {
                    return {work(stop), {}};
                } catch (const std::exception& error) {
                    return {std::nullopt, qt(error.what())};
                }
            },
            [this, done = std::move(done), stop = m_stop.get_token()](const Answer& answer) {
                if (stop.stop_requested())
                    return;
                m_isBusy = false;
                m_problem = answer.second;
                if (answer.first)
                    done(*answer.first);
                emit changed();
            });
        m_isBusy = true;
        m_problem.clear();
        emit changed();
    }

    void stop() {
        m_stop.request_stop();
        m_problem.clear();
        m_isBusy = false;
        emit changed();
    }

    bool isBusy() const { return m_isBusy; }
    /// Why the last one failed; empty if it did not.
    const QString& problem() const { return m_problem; }

signals:
    void changed();

private:
    LatestJob m_job;
    std::stop_source m_stop;
    bool m_isBusy = false;
    QString m_problem;
};

} // namespace kpad::gui
