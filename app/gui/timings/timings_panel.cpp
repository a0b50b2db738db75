#include "app/gui/timings/timings_panel.h"

#include "app/gui/common/layouts.h"
#include "app/gui/common/qt_text.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QHeaderView>

namespace kpad::gui {
namespace {

constexpr int kTimeColumn = 1;

void prepare(QTreeWidget* list, const char* name, const QString& title, const QStringList& columns) {
    list->setObjectName(name);
    list->setAccessibleName(title);
    list->setHeaderLabels(columns);
    list->setRootIsDecorated(false);
    list->setAlternatingRowColors(true);
    list->setFrameShape(QFrame::NoFrame);
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    list->headerItem()->setTextAlignment(kTimeColumn, Qt::AlignRight | Qt::AlignVCenter);
}

void addRow(QTreeWidget* list, const QStringList& cells, bool isBold) {
    auto* item = new QTreeWidgetItem(list, cells);
    QFont font;
    font.setBold(isBold);
    item->setFont(kTimeColumn, font);
    item->setTextAlignment(kTimeColumn, Qt::AlignRight | Qt::AlignVCenter);
}

} // namespace

TimingsPanel::TimingsPanel(Workspace* workspace, QWidget* parent) : QWidget(parent) {
    prepare(m_steps, "steps", tr("Times of the latest run"), {tr("Latest run"), tr("Time")});
    prepare(
        m_history, "history", tr("Earlier runs"),
        {tr("Run"), tr("Kernels"), tr("× latest"), tr("Result"), tr("At"), tr("Device"), tr("Vars"), tr("Launches")});
    m_caption->setContentsMargins(6, 2, 6, 2);
    auto* lists = new QHBoxLayout;
    lists->setSpacing(8);
    lists->addWidget(m_steps, 1);
    lists->addWidget(m_history, 2);
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addLayout(lists, 1);
    layout->addWidget(m_caption);
    connect(workspace, &Workspace::kernelChanged, this, [this, workspace] {
        const Result nothing;
        const Result& run = workspace->kernel() ? workspace->kernel()->lastRun() : nothing;
        showSteps(run);
        showHistory(run.history);
    });
}

void TimingsPanel::showSteps(const Result& run) {
    m_steps->clear();
    m_caption->setNote(!run.outcome ? QString()
                       : run.device.isCpu()
                           ? tr("These are the CPU engine's times, and say little about a GPU's.")
                           : tr("One run, timed by events around each launch, which add a few microseconds."));
    if (!run.outcome)
        return;
    const auto add = [this](const QString& title, double milliseconds, bool isBold = false) {
        addRow(m_steps, {title, qt(formatDuration(milliseconds))}, isBold);
    };
    const Timings& timings = run.run.timings;
    add(run.compiledAnew ? tr("Compile") : tr("Compile (reused)"), run.program->compileMs);
    add(tr("Make the inputs"), run.run.fillMs);
    add(tr("Upload"), timings.uploadMs);
    for (std::size_t i = 0; i < timings.launchMs.size(); ++i)
        add(qt(run.plan->launchesOf(0)[i].kernel) +
                (run.plan->stepCount > 1 ? tr(", %1 times").arg(run.plan->stepCount) : QString()),
            timings.launchMs[i], true);
    add(tr("Download"), timings.downloadMs);
}

void TimingsPanel::showHistory(const std::vector<RunRecord>& history) {
    m_history->clear();
    for (auto record = history.rbegin(); record != history.rend(); ++record) {
        const RunRecord& latest = history.back();
        const bool isComparable = record != history.rbegin() && record->device == latest.device && latest.kernelMs > 0;
        addRow(m_history,
               {QString::number(record->number), qt(formatDuration(record->kernelMs)),
                isComparable ? QString::number(record->kernelMs / latest.kernelMs, 'f', 2) : QString(),
                record->matches == true    ? tr("✓ matches")
                : record->matches == false ? tr("✗ differs")
                                           : QString(),
                QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(record->when)).toString("HH:mm:ss"),
                qt(record->device), qt(record->vars), qt(record->launches)},
               record == history.rbegin());
    }
}

} // namespace kpad::gui
