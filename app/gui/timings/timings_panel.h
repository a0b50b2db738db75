#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/workspace.h"

#include <QTreeWidget>

namespace kpad::gui {

/// Where the latest run's time went, beside the kernel times of the runs before it.
class TimingsPanel : public QWidget {
public:
    explicit TimingsPanel(Workspace* workspace, QWidget* parent = nullptr);

private:
    void showSteps(const Result& run);
    void showHistory(const std::vector<RunRecord>& history);

    QTreeWidget* m_steps = new QTreeWidget;
    QTreeWidget* m_history = new QTreeWidget;
    NoteLabel* m_caption = new NoteLabel;
};

} // namespace kpad::gui
