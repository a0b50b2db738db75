#pragma once

#include "app/gui/document/kernel_document.h"
#include "core/features/sweep/sweep.h"

#include <QPointer>

namespace kpad::gui {

/// Runs a sweep of one document's set-up, off the UI thread.
class Tuner : public QObject {
    Q_OBJECT
public:
    ~Tuner() override { m_stop.request_stop(); }

    /// The points are spread over the chosen device and `moreDevices`.
    void start(KernelDocument* document, const measure::Method& method, const std::vector<std::string>& moreDevices);
    void stop() { m_stop.request_stop(); }
    /// Stops a sweep that uses a device there.
    void leave(const std::string& remote);
    bool isRunning() const { return m_isRunning; }

    const Sweep& sweep() const { return m_sweep; }
    const KernelDocument* document() const { return m_document; }
    const QString& problem() const { return m_problem; }
    /// Gives the document's vars the values of a point.
    void use(const SweepPoint& point);

signals:
    void changed();

private:
    QPointer<KernelDocument> m_document;
    Sweep m_sweep;
    QString m_problem;
    bool m_isRunning = false;
    std::stop_source m_stop;
    std::set<std::string> m_remotes;
};

} // namespace kpad::gui
