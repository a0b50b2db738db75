#include "app/gui/timings/bench_panel.h"

#include "app/gui/common/controls.h"
#include "app/gui/common/layouts.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/timings/bench_plots.h"

#include <QSplitter>

namespace kpad::gui {

BenchPanel::BenchPanel(Workspace* workspace)
    : m_workspace(workspace), m_facts(makeTable("benchFacts", tr("Results of the benchmark"), {{}, {}})),
      m_plot(new BenchPlot) {
    m_facts->setHeaderHidden(true);
    m_baseline->setObjectName("baseline");
    m_baseline->setAccessibleName(tr("Baseline"));
    m_baseline->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_baseline->setMinimumContentsLength(20);
    m_hot->setToolTip(tr("Leave the cache as the sample before left it, and do not flush it"));
    m_thorough->setToolTip(tr("Sample for up to 15 s, and not 2 s"));
    m_picture->setObjectName("benchPicture");
    m_picture->setAccessibleName(tr("Picture"));
    m_picture->addItems({tr("Histogram"), tr("Roofline"), tr("Timeline")});
    m_note->setObjectName("benchNote");
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* parts = new QSplitter;
    parts->addWidget(m_facts);
    parts->addWidget(m_plot);
    parts->setSizes({5600, 4400});
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addLayout(makeRow({makeButton(tr("Measure"), tr("Save, run, and take samples (F6)"), [this] { start(); }),
                               m_baseline, m_hot, m_thorough, m_note, m_picture},
                              m_note));
    layout->addWidget(parts, 1);
    connect(m_picture, &QComboBox::currentIndexChanged, this, [this] {
        m_shown.reset();
        showResult();
    });
    connect(workspace, &Workspace::kernelChanged, this, [this] {
        offerBaselines();
        showResult();
    });
}

void BenchPanel::start() {
    if (m_workspace->kernel())
        m_workspace->run(Measurement{method(), m_baselines.at(static_cast<std::size_t>(m_baseline->currentIndex()))});
}

void BenchPanel::offerBaselines() {
    const KernelDocument* kernel = m_workspace->kernel();
    const auto offered = kernel ? kernel->baselines() : std::vector<Baseline>{{}};
    const auto earlier = std::exchange(m_baselines, offered);
    if (std::ranges::equal(offered, earlier, {}, &Baseline::name, &Baseline::name))
        return;
    const QString chosen = m_baseline->currentText();
    // A run that has just been pinned is what the user wants to compare with.
    const bool isNewlyPinned =
        offered.size() > 1 && offered[1].kind == Baseline::Kind::Version && !findNamed(earlier, offered[1].name);
    m_baseline->clear();
    for (const Baseline& baseline : m_baselines)
        m_baseline->addItem(baseline.kind == Baseline::Kind::None ? tr("No baseline")
                                                                  : tr("Against %1").arg(qt(baseline.name)));
    m_baseline->setCurrentIndex(isNewlyPinned ? 1 : std::max(m_baseline->findText(chosen), 0));
}

void BenchPanel::showResult() {
    const BenchResult nothing;
    const KernelDocument* kernel = m_workspace->kernel();
    const BenchResult& result = kernel ? kernel->lastBenchmark() : nothing;
    const bool isStale = result.benchmark && result.benchmark != kernel->result().benchmark;
    if (kernel && kernel->activity() != KernelDocument::Activity::Idle)
        m_note->setNote(tr("Running…"), &Theme::faint);
    else
        m_note->setNote(isStale ? tr("Stale: from an earlier run") : QString(), &Theme::warning);
    if (std::exchange(m_shown, result.benchmark) == result.benchmark)
        return;
    m_facts->clear();
    QFont bold;
    bold.setBold(true);
    for (const auto& [title, text] :
         result.benchmark ? result.benchmark->facts() : std::vector<std::pair<std::string, std::string>>()) {
        auto* row = new QTreeWidgetItem(m_facts, {qt(title), qt(text)});
        row->setToolTip(1, plainToolTip(qt(text)));
        if (text.starts_with("✗"))
            row->setForeground(1, theme().error);
        if (title == "median" || title == "verdict" || text.starts_with("✗"))
            row->setFont(1, bold);
    }
    m_plot->show(static_cast<BenchPlot::Kind>(m_picture->currentIndex()), result);
}

} // namespace kpad::gui
