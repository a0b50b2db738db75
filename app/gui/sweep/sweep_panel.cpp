#include "app/gui/sweep/sweep_panel.h"

#include "app/gui/common/controls.h"
#include "app/gui/common/layouts.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/sweep/sweep_plot.h"
#include "core/base/text.h"

#include <QFileDialog>
#include <QSplitter>

namespace kpad::gui {
namespace {

constexpr int kSortRole = Qt::UserRole;
constexpr int kPointRole = Qt::UserRole + 1;

/// Sorts by number where a cell has one.
class PointRow : public QTreeWidgetItem {
public:
    using QTreeWidgetItem::QTreeWidgetItem;

    bool operator<(const QTreeWidgetItem& other) const override {
        const int column = treeWidget()->sortColumn();
        return std::pair(data(column, kSortRole).toDouble(), text(column)) <
               std::pair(other.data(column, kSortRole).toDouble(), other.text(column));
    }
};

std::vector<std::string> partsOf(const QLineEdit* field) {
    std::vector<std::string> parts;
    for (const QString& part : field->text().split(';'))
        if (!part.trimmed().isEmpty())
            parts.push_back(part.trimmed().toStdString());
    return parts;
}

} // namespace

SweepPanel::SweepPanel(Workspace* workspace, std::function<measure::Method()> method)
    : m_workspace(workspace), m_method(std::move(method)),
      m_table(makeTable("sweepTable", tr("Points of the sweep"), {{}})), m_plot(new SweepPlot) {
    for (const auto& [field, name, title, example] :
         {std::tuple(m_vars, "sweepVars", tr("Vars to sweep"), "tile = 8, 16, 32; unroll = 1..4"),
          std::tuple(m_where, "sweepWhere", tr("Conditions"), "only where: tile * tile <= 1024")}) {
        field->setObjectName(name);
        field->setAccessibleName(title);
        field->setPlaceholderText(example);
        connect(field, &QLineEdit::editingFinished, this, [this] { commitSettings(m_kernel); });
    }
    m_start = makeButton(tr("Start"), tr("A sweep that was stopped goes on where it was"), [this] {
        commitSettings(m_kernel);
        if (m_tuner.isRunning())
            m_tuner.stop();
        else if (m_workspace->kernel())
            m_tuner.start(m_workspace->kernel(), m_method(),
                          m_spread->isChecked() ? likeDevices() : std::vector<std::string>());
    });
    m_useBest = makeButton(tr("Use the best"), tr("Give the vars those values. Double-click a row for another's."),
                           [this] { m_tuner.use(*m_tuner.sweep().ranking().front()); });
    m_save = makeButton(tr("Export…"), tr("Save the points as CSV or JSON"), [this] { save(); });
    m_spread->setObjectName("sweepSpread");
    m_spread->hide();
    m_note->setObjectName("sweepNote");
    m_note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setMaximumWidth(140);
    m_progress->setFormat("%v / %m");
    for (const auto& [box, title] : {std::pair(m_across, tr("Var across the plot")),
                                     std::pair(m_up, tr("Var up the plot; the same for a line"))}) {
        box->setAccessibleName(title);
        box->setToolTip(title);
        connect(box, &QComboBox::activated, this, &SweepPanel::showPlot);
    }
    auto* parts = new QSplitter;
    parts->addWidget(m_table);
    parts->addWidget(m_plot);
    parts->setSizes({5000, 5000});
    QHBoxLayout* settings = makeRow({m_vars, m_where, m_spread, m_start}, m_where);
    settings->setStretch(0, 2);
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addLayout(settings);
    layout->addWidget(parts, 1);
    layout->addLayout(makeRow({m_useBest, m_save, m_progress, m_note, m_across, m_up}, m_note));
    connect(m_table, &QTreeWidget::itemActivated, this, [this](const QTreeWidgetItem* row) {
        m_tuner.use(m_tuner.sweep().points.at(row->data(0, kPointRole).toULongLong()));
    });
    connect(workspace, &Workspace::kernelChanged, this, &SweepPanel::showSettings);
    connect(workspace, &Workspace::devicesChanged, this, &SweepPanel::showSettings);
    connect(workspace, &Workspace::documentClosing, this, [this](const TextDocument* document) {
        if (document == m_tuner.document())
            m_useBest->setEnabled(false);
    });
    connect(workspace->remotes(), &RemoteDevices::disconnecting, &m_tuner, &Tuner::leave);
    connect(&m_tuner, &Tuner::changed, this, &SweepPanel::showSweep);
    showSweep();
}

void SweepPanel::showSettings() {
    if (m_kernel != m_workspace->kernel()) {
        const QPointer<KernelDocument> left = std::exchange(m_kernel, m_workspace->kernel());
        commitSettings(left);
        m_vars->setModified(false);
        m_where->setModified(false);
    }
    const KernelDocument* kernel = m_workspace->kernel();
    for (const auto& [field, text] :
         {std::pair(m_vars, kernel ? qt(sweepVarsText(kernel->config())) : QString()),
          std::pair(m_where, kernel ? qt(join(kernel->config().sweep.where, "; ")) : QString())})
        if (!field->isModified() && field->text() != text)
            field->setText(text);
    const std::vector<std::string> others = likeDevices();
    m_spread->setHidden(others.empty());
    m_spread->setToolTip(plainToolTip(tr("Share the points with %1").arg(qt(join(others, ", ")))));
}

std::vector<std::string> SweepPanel::likeDevices() const {
    const KernelDocument* kernel = m_workspace->kernel();
    return kernel && !kernel->result().inputs.device.id.empty()
               ? m_workspace->devicesLike(kernel->result().inputs.device)
               : std::vector<std::string>();
}

void SweepPanel::commitSettings(KernelDocument* kernel) {
    if (!kernel || (!m_vars->isModified() && !m_where->isModified()))
        return;
    try {
        Config wanted{.sweep = {.where = partsOf(m_where)}};
        setSweepVars(wanted, partsOf(m_vars));
        m_vars->setModified(false);
        m_where->setModified(false);
        m_note->setNote({});
        kernel->changeConfig("sweep", [&](Config& config) { config.sweep = wanted.sweep; });
    } catch (const Error& error) {
        m_note->setNote(qt(error.what()), &Theme::error);
    }
}

void SweepPanel::showSweep() {
    const Sweep& sweep = m_tuner.sweep();
    const auto ranked = sweep.ranking();
    const bool hasBest = !ranked.empty() && ranked.front()->isGood();
    m_start->setText(m_tuner.isRunning()                   ? tr("Stop")
                     : ranked.size() < sweep.points.size() ? tr("Resume")
                                                           : tr("Start"));
    m_useBest->setEnabled(hasBest && m_tuner.document());
    m_save->setEnabled(!ranked.empty());
    m_progress->setVisible(m_tuner.isRunning() || ranked.size() < sweep.points.size());
    m_progress->setRange(0, static_cast<int>(sweep.points.size()));
    m_progress->setValue(static_cast<int>(ranked.size()));
    const QString source = m_tuner.document() ? qtPath(m_tuner.document()->path().filename()) : QString();
    if (!m_tuner.problem().isEmpty())
        m_note->setNote(m_tuner.problem().simplified(), &Theme::error);
    else if (!sweep.notes.empty())
        m_note->setNote(qt(join(sweep.notes, " ")).simplified(), &Theme::error);
    else
        m_note->setNote(!hasBest
                            ? QString()
                            : tr("%1 is fastest with %2%3")
                                  .arg(source, qt(sweep.describe(*ranked.front())),
                                       sweep.device.isCpu() ? tr(" (the CPU engine's times, not a GPU's)") : QString()),
                        &Theme::text);
    showTable();
    showPlot();
}

void SweepPanel::showTable() {
    const Sweep& sweep = m_tuner.sweep();
    const auto timeColumn = static_cast<int>(sweep.vars.size());
    if (m_shownPoints.empty() || sweep.points.empty()) {
        QStringList vars;
        std::ranges::transform(sweep.vars, std::back_inserter(vars), qt);
        m_shownPoints.clear();
        m_table->clear();
        m_table->setColumnCount(timeColumn + 3);
        m_table->setHeaderLabels(vars + QStringList{tr("Time"), tr("Registers"), tr("Result")});
        m_table->setSortingEnabled(true);
        m_table->sortByColumn(timeColumn, Qt::AscendingOrder);
        for (QComboBox* box : {m_across, m_up}) {
            box->clear();
            box->addItems(vars);
            box->setVisible(vars.size() > 1);
        }
        m_up->setCurrentIndex(std::min(timeColumn - 1, 1));
    }
    for (std::size_t index = 0; index < sweep.points.size(); ++index) {
        const SweepPoint& point = sweep.points[index];
        if (!point.isDone || !m_shownPoints.insert(index).second)
            continue;
        auto* row = new PointRow;
        const auto addCell = [row](const QString& text, double key) {
            const int column = row->columnCount();
            row->setText(column, text);
            row->setData(column, kSortRole, key);
        };
        for (const std::string& value : point.values)
            addCell(qt(value), qt(value).toDouble());
        addCell(point.milliseconds > 0 ? qt(formatDuration(point.milliseconds)) : QString(),
                point.isGood() ? point.milliseconds : HUGE_VAL);
        addCell(point.registers > 0 ? QString::number(point.registers) : QString(), point.registers);
        addCell(qt(point.verdict()), 0);
        row->setToolTip(timeColumn, plainToolTip(tr("On %1").arg(qt(point.device))));
        row->setToolTip(timeColumn + 2, plainToolTip(qt(point.message)));
        row->setData(0, kPointRole, qulonglong{index});
        m_table->addTopLevelItem(row);
    }
}

void SweepPanel::showPlot() {
    m_plot->show(m_tuner.sweep(), static_cast<std::size_t>(m_across->currentIndex()),
                 static_cast<std::size_t>(m_up->currentIndex()));
}

void SweepPanel::save() try {
    const fs::path folder = m_tuner.document() ? m_tuner.document()->path().parent_path() : fs::path();
    const QString file = QFileDialog::getSaveFileName(this, tr("Export the Sweep"), qtPath(folder / "sweep.csv"),
                                                      tr("CSV or JSON (*.csv *.json)"));
    if (!file.isEmpty())
        m_tuner.sweep().save(file.toStdString());
} catch (const Error& error) {
    m_note->setNote(qt(error.what()), &Theme::error);
}

} // namespace kpad::gui
