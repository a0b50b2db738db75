#include "app/gui/analysis/findings_panel.h"

#include "app/gui/common/controls.h"
#include "app/gui/common/layouts.h"
#include "core/base/text.h"

namespace kpad::gui {

FindingsPanel::FindingsPanel(Workspace* workspace) : m_workspace(workspace) {
    m_summary->setObjectName("findingsSummary");
    m_list->setObjectName("findings");
    m_list->setAccessibleName(tr("Findings"));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setWordWrap(true);
    m_list->setSpacing(3);
    m_list->setResizeMode(QListView::Adjust);
    m_list->setTextElideMode(Qt::ElideNone);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_debug = makeButton(tr("Debug this"), tr("Stop the stepper at this very access"), [this] {
        m_workspace->debugger()->goTo(*m_workspace->analyser()->subject().bound, chosen()->point);
    });
    m_debug->setObjectName("debugFinding");
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addLayout(makeRow({m_summary, m_debug}, m_summary));
    layout->addWidget(m_list, 1);

    const auto reveal = [this] {
        m_workspace->reveal({.file = chosen()->fault.place.file, .line = chosen()->fault.place.line});
    };
    connect(m_list, &QListWidget::itemClicked, this, reveal);
    connect(m_list, &QListWidget::itemActivated, this, reveal);
    connect(workspace->analyser(), &Analyser::checkChanged, this, &FindingsPanel::refresh);
    refresh();
}

const analysis::Finding* FindingsPanel::chosen() const {
    return &m_check->findings.at(static_cast<std::size_t>(std::max(m_list->currentRow(), 0)));
}

void FindingsPanel::refresh() {
    const Analyser* analyser = m_workspace->analyser();
    if (std::exchange(m_check, analyser->latestCheck()) != analyser->latestCheck()) {
        m_list->clear();
        for (const analysis::Finding& finding :
             m_check ? std::span(m_check->findings) : std::span<const analysis::Finding>())
            m_list->addItem(qt(finding.text()));
        m_list->setCurrentRow(0);
    }
    m_debug->setEnabled(m_list->count() != 0);
    if (analyser->checkJob().isBusy())
        m_summary->setNote(tr("Checking on the CPU engine…"), &Theme::faint);
    else if (!analyser->checkJob().problem().isEmpty())
        m_summary->setNote(analyser->checkJob().problem(), &Theme::error);
    else if (!m_check)
        m_summary->setNote(
            tr("Check (F7) looks for races, overruns and unset values. A small run is checked without being asked."),
            &Theme::faint);
    else
        m_summary->setNote(qt(m_check->summary() + " " + join(m_check->notes, " ")).simplified(),
                           !m_check->findings.empty() ? &Theme::error
                           : m_check->failure         ? &Theme::warning
                                                      : &Theme::good);
    m_summary->setToolTip(plainToolTip(m_summary->text()));
}

} // namespace kpad::gui
