#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/tuner.h"
#include "app/gui/document/workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QToolButton>
#include <QTreeWidget>

namespace kpad::gui {

class SweepPlot;

/// Sets up a sweep, runs it, and shows its points.
class SweepPanel : public QWidget {
    Q_OBJECT
public:
    SweepPanel(Workspace* workspace, std::function<measure::Method()> method);

private:
    void showSettings();
    std::vector<std::string> likeDevices() const;
    void commitSettings(KernelDocument* kernel);
    void showSweep();
    void showTable();
    void showPlot();
    void save();

    Workspace* m_workspace;
    std::function<measure::Method()> m_method;
    Tuner m_tuner;
    QPointer<KernelDocument> m_kernel; ///< Whose settings the fields hold.
    QLineEdit* m_vars = new QLineEdit;
    QLineEdit* m_where = new QLineEdit;
    QCheckBox* m_spread = new QCheckBox(tr("On all like devices"));
    QToolButton* m_start;
    QToolButton* m_useBest;
    QToolButton* m_save;
    QProgressBar* m_progress = new QProgressBar;
    NoteLabel* m_note = new NoteLabel;
    QComboBox* m_across = new QComboBox;
    QComboBox* m_up = new QComboBox;
    QTreeWidget* m_table;
    SweepPlot* m_plot;
    std::set<std::size_t> m_shownPoints;
};

} // namespace kpad::gui
