#include "app/gui/document/tuner.h"

#include "app/gui/common/qt_text.h"

#include <QtConcurrentRun>

namespace kpad::gui {
namespace {

struct News {
    Sweep sweep;
    std::string problem;
    bool isFinal = false;
};

} // namespace

void Tuner::start(KernelDocument* document, const measure::Method& method,
                  const std::vector<std::string>& moreDevices) {
    if (std::exchange(m_isRunning, true))
        return;
    m_document = document;
    m_sweep = {};
    m_problem.clear();
    m_stop = {};
    connect(document, &QObject::destroyed, this, &Tuner::stop, Qt::UniqueConnection);
    SweepRequest request{document->request(), method};
    m_remotes = {DeviceName(request.request.device).remote};
    for (const std::string& id : moreDevices) {
        request.request.device += "," + id;
        m_remotes.insert(DeviceName(id).remote);
    }
    auto* job = new QFutureWatcher<std::shared_ptr<News>>(this);
    connect(job, &QFutureWatcherBase::finished, job, &QObject::deleteLater);
    connect(job, &QFutureWatcherBase::resultReadyAt, this, [this, job](int index) {
        const News news = std::move(*job->resultAt(index)); // The future keeps each result to its end.
        m_sweep = news.sweep;
        m_problem = qt(news.problem);
        m_isRunning = !news.isFinal;
        emit changed();
    });
    job->setFuture(QtConcurrent::run([session = document->session(), request,
                                      stop = m_stop.get_token()](QPromise<std::shared_ptr<News>>& promise) {
        News last{.isFinal = true};
        try {
            last.sweep = runSweep(*session, request, stop,
                                  [&](const Sweep& soFar) { promise.addResult(std::make_shared<News>(News{soFar})); });
            last.problem = last.sweep.problem;
        } catch (const std::exception& error) {
            last.problem = error.what();
        }
        promise.addResult(std::make_shared<News>(std::move(last)));
    }));
    emit changed();
}

void Tuner::leave(const std::string& remote) {
    if (!remote.empty() && m_remotes.contains(remote))
        stop();
}

void Tuner::use(const SweepPoint& point) {
    if (m_document)
        m_document->changeConfig("vars", [&](Config& config) {
            for (std::size_t i = 0; i < m_sweep.vars.size(); ++i)
                if (NamedText* var = findNamed(config.vars, m_sweep.vars[i]))
                    var->text = point.values[i];
        });
}

} // namespace kpad::gui
