#pragma once

#include "app/gui/common/note_label.h"
#include "app/gui/document/workspace.h"
#include "app/gui/editor/code_view.h"

#include <QCheckBox>

namespace kpad::gui {

/// The PTX of the latest program that compiled.
class PtxPanel : public QWidget {
public:
    explicit PtxPanel(Workspace* workspace, QWidget* parent = nullptr);

private:
    void refresh();

    Workspace* m_workspace;
    CodeView* m_view = new CodeView(CodeView::Language::Ptx);
    NoteLabel* m_caption = new NoteLabel;
    QCheckBox* m_raw = new QCheckBox(tr("Raw"));
    std::pair<std::shared_ptr<const Program>, bool> m_shown;
    LatestJob m_listing;
};

} // namespace kpad::gui
