#include "app/gui/timings/timings_panel.h"

#include "app/gui/common/controls.h"
#include "app/gui/common/layouts.h"
#include "app/gui/common/qt_text.h"
#include "core/base/text.h"

#include <QDateTime>
#include <QHeaderView>

namespace kpad::gui {
namespace {

constexpr int kTimeColumn = 1;

void addRow(QTreeWidget* list, const QStringList& cells, bool isBold) {
    auto* item = new QTreeWidgetItem(list, cells);
    QFont font;
    font.setBold(isBold);
    item->setFont(kTimeColumn, font);
    item->setTextAlignment(kTimeColumn, Qt::AlignRight | Qt::AlignVCenter);
}

} // namespace

TimingsPanel::TimingsPanel(Workspace* workspace, QWidget* parent)
    : QWidget(parent), m_workspace(workspace),
      m_steps(makeTable("steps", tr("Times of the latest run"), {tr("Latest run"), tr("Time")})),
      m_history(makeTable("history", tr("Earlier runs"),
                          {tr("Run"), tr("Kernels"), tr("× latest"), tr("Result"), tr("At"), tr("Vars"),
                           tr("Resources"), tr("Device"), tr("Launches")})) {
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QWidget* restore = makeButton(tr("Bring back"), tr("Take up the selected run's source and settings again"),
                                  [this] { m_workspace->kernel()->restore(selectedRun()); });
    QWidget* pin = makeButton(tr("Pin as baseline"),
                              tr("Compare benchmarks with the selected run; press again to unpin it"), [this] {
                                  const auto& runs = m_workspace->kernel()->history();
                                  const bool isPinned = std::ranges::any_of(runs, [&](const RunRecord& run) {
                                      return run.isPinned && run.number == selectedRun();
                                  });
                                  m_workspace->kernel()->pin(isPinned ? 0 : selectedRun());
                              });
    const auto enable = [=, this] {
        restore->setEnabled(selectedRun() != 0);
        pin->setEnabled(selectedRun() != 0);
    };
    connect(m_history, &QTreeWidget::itemSelectionChanged, this, enable);
    connect(
        m_history, &QTreeWidget::itemActivated, this, [this] { m_workspace->kernel()->restore(selectedRun()); },
        Qt::QueuedConnection);
    enable();
    auto* lists = new QHBoxLayout;
    lists->setSpacing(8);
    lists->addWidget(m_steps, 1);
    lists->addWidget(m_history, 2);
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addLayout(lists, 1);
    layout->addLayout(makeRow({m_caption, restore, pin}, m_caption));
    connect(workspace, &Workspace::kernelChanged, this, &TimingsPanel::refresh);
}

void TimingsPanel::setInSight(bool isInSight) {
    m_isInSight = isInSight;
    refresh();
}

int TimingsPanel::selectedRun() const {
    return m_workspace->kernel() && !m_history->selectedItems().isEmpty()
               ? m_history->selectedItems().first()->data(0, Qt::UserRole).toInt()
               : 0;
}

void TimingsPanel::refresh() {
    if (!m_isInSight)
        return;
    const KernelDocument* kernel = m_workspace->kernel();
    showSteps(kernel ? kernel->lastRun() : BenchResult());
    showHistory(kernel ? kernel->history() : std::vector<RunRecord>());
}

void TimingsPanel::showSteps(const BenchResult& result) {
    m_steps->clear();
    m_caption->setNote(
        !result.outcome()              ? QString()
        : result.inputs.device.isCpu() ? tr("These are the CPU engine's times, and say little about a GPU's.")
        : result.benchmark             ? QString()
                           : tr("One run, which overstates by a few microseconds. Benchmark (F6) does not."));
    if (!result.outcome())
        return;
    const auto add = [this](const QString& title, double milliseconds, bool isBold = false) {
        addRow(m_steps, {title, qt(formatDuration(milliseconds))}, isBold);
    };
    const Timings& timings = result.ran.value().report.timings;
    add(result.compiled.value().isNew ? tr("Compile") : tr("Compile (reused)"), result.program()->compileMs);
    add(tr("Make the inputs"), result.ran.value().report.fillMs);
    add(tr("Upload"), timings.uploadMs);
    for (std::size_t i = 0; i < timings.launchMs.size(); ++i)
        add(qt(result.plan()->launches[i].kernel) +
                (result.plan()->stepCount > 1 ? tr(", %1 times").arg(result.plan()->stepCount) : QString()),
            timings.launchMs[i], true);
    add(tr("Download"), timings.downloadMs);
}

void TimingsPanel::showHistory(const std::vector<RunRecord>& history) {
    const int selected = selectedRun();
    m_history->clear();
    for (auto record = history.rbegin(); record != history.rend(); ++record) {
        const RunRecord& latest = history.back();
        const bool isComparable = record != history.rbegin() && record->device == latest.device &&
                                  (record->samples > 1) == (latest.samples > 1) && record->samples != 0 &&
                                  latest.kernelMs > 0;
        addRow(m_history,
               {QString::number(record->number) + (record->isPinned ? tr(" pinned") : QString()),
                record->samples == 0
                    ? tr("not run")
                    : (record->samples > 1 ? tr("median ") : QString()) + qt(formatDuration(record->kernelMs)),
                isComparable ? QString::number(record->kernelMs / latest.kernelMs, 'f', 2) : QString(),
                record->matches == true    ? tr("✓ matches")
                : record->matches == false ? tr("✗ differs")
                                           : QString(),
                QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(record->when))
                    .toString("MMM d HH:mm:ss"),
                qt(record->vars), qt(record->resources), qt(record->device), qt(record->launches)},
               record == history.rbegin());
        QTreeWidgetItem* row = m_history->topLevelItem(m_history->topLevelItemCount() - 1);
        row->setData(0, Qt::UserRole, record->number);
        row->setSelected(record->number == selected);
    }
}

} // namespace kpad::gui
