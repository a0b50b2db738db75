#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/workspace.h"

#include <QListWidget>
#include <QToolButton>

namespace kpad::gui {

class FindingsPanel : public QWidget {
public:
    explicit FindingsPanel(Workspace* workspace);

private:
    void refresh();
    const analysis::Finding* chosen() const;

    Workspace* m_workspace;
    std::shared_ptr<const Check> m_check;
    NoteLabel* m_summary = new NoteLabel;
    QToolButton* m_debug = nullptr;
    QListWidget* m_list = new QListWidget;
};

} // namespace kpad::gui
