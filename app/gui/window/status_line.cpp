#include "app/gui/window/status_line.h"

#include "app/gui/common/qt_text.h"
#include "core/base/text.h"
#include "core/report/text_report.h"

namespace kpad::gui {

StatusLine::StatusLine(Workspace* workspace, QWidget* parent) : QStatusBar(parent), m_workspace(workspace) {
    m_text->setObjectName("status");
    m_text->setContentsMargins(4, 0, 0, 0);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setMaximumSize(160, fontMetrics().height());
    m_progress->setTextVisible(false);
    m_progress->setAccessibleName(tr("Progress of the run"));
    addWidget(m_text, 1);
    addPermanentWidget(m_progress);
    connect(workspace, &Workspace::activityChanged, this, &StatusLine::refresh);
    connect(workspace->analyser(), &Analyser::checkChanged, this, &StatusLine::refresh);
    connect(workspace->remotes(), &RemoteDevices::changed, this, &StatusLine::refresh);
    refresh();
}

void StatusLine::refresh() {
    using Activity = KernelDocument::Activity;
    const KernelDocument* kernel = m_workspace->kernel();
    const Activity activity = kernel ? kernel->activity() : Activity::Idle;
    m_progress->setVisible(activity == Activity::Running && kernel->progress() > 0);
    if (!kernel) {
        m_text->setNote(tr("Open a kernel, or an example from the Examples menu."), &Theme::faint);
    } else if (activity == Activity::Idle) {
        const auto& check = m_workspace->analyser()->latestCheck();
        const std::size_t findings = check ? check->findings.size() : 0;
        m_text->setNote(qt(headline(kernel->result()) +
                           (findings == 0 ? "" : " · ✗ the check has " + countOf(findings, "finding"))),
                        kernel->result().status == Status::Ok && findings == 0 ? &Theme::text : &Theme::error);
    } else if (const QString wait = m_workspace->remotes()->status(); !wait.isEmpty()) {
        m_text->setNote(wait, &Theme::faint);
    } else {
        m_text->setNote(activity == Activity::Compiling
                            ? tr("Compiling…")
                            : tr("Running on %1…").arg(qt(kernel->result().inputs.device.name)),
                        &Theme::faint);
        m_progress->setValue(qRound(100 * kernel->progress()));
    }
}

} // namespace kpad::gui
