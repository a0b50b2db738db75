#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QTreeWidget>

namespace kpad::gui {

class BenchPlot;

/// Starts a benchmark, perhaps against a baseline, and shows the latest.
class BenchPanel : public QWidget {
    Q_OBJECT
public:
    explicit BenchPanel(Workspace* workspace);

    void start();
    measure::Method method() const { return {m_hot->isChecked(), m_thorough->isChecked()}; }

private:
    void offerBaselines();
    void showResult();

    Workspace* m_workspace;
    QComboBox* m_baseline = new QComboBox;
    QCheckBox* m_hot = new QCheckBox(tr("Hot L2"));
    QCheckBox* m_thorough = new QCheckBox(tr("Thorough"));
    QComboBox* m_picture = new QComboBox;
    NoteLabel* m_note = new NoteLabel;
    QTreeWidget* m_facts;
    BenchPlot* m_plot;
    std::vector<Baseline> m_baselines;
    std::shared_ptr<const Benchmark> m_shown;
};

} // namespace kpad::gui
