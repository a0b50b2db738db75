#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/workspace.h"

#include <QPointer>
#include <QTreeWidget>

namespace kpad::gui {

/// Where the latest run's time went, beside the runs before it, which can be pinned and brought back.
class TimingsPanel : public QWidget {
    Q_OBJECT
public:
    explicit TimingsPanel(Workspace* workspace, QWidget* parent = nullptr);

    /// It is filled only while it is.
    void setInSight(bool isInSight);

private:
    void refresh();
    void showSteps(const BenchResult& result);
    void showHistory(const std::vector<RunRecord>& history);
    /// 0 if none is selected.
    int selectedRun() const;

    Workspace* m_workspace;
    QTreeWidget* m_steps;
    QTreeWidget* m_history;
    NoteLabel* m_caption = new NoteLabel;
    bool m_isInSight = false;
};

} // namespace kpad::gui
