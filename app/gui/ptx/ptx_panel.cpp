#include "app/gui/ptx/ptx_panel.h"

#include "app/gui/common/layouts.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/editor/find_bar.h"
#include "core/ptx/listing.h"

#include <QShortcut>

namespace kpad::gui {

PtxPanel::PtxPanel(Workspace* workspace, QWidget* parent) : QWidget(parent), m_workspace(workspace) {
    m_view->setObjectName("ptx");
    m_view->setAccessibleName(tr("PTX"));
    m_view->setReadOnly(true);
    m_view->setTabWidth(2);
    m_view->SendScintilla(QsciScintilla::SCI_SETUNDOCOLLECTION, 0UL);
    m_caption->setObjectName("ptxCaption");
    m_raw->setToolTip(tr("Also show comments, line directives and debug sections"));

    auto* footer = new QHBoxLayout;
    footer->setContentsMargins(6, 1, 2, 1);
    footer->addWidget(m_caption, 1);
    footer->addWidget(m_raw);
    auto* layout = tightLayout<QVBoxLayout>(this);
    layout->addWidget(m_view, 1);
    layout->addWidget(new FindBar(m_view));
    layout->addLayout(footer);
    connect(m_raw, &QCheckBox::toggled, this, &PtxPanel::refresh);
    connect(workspace, &Workspace::kernelChanged, this, &PtxPanel::refresh);
}

void PtxPanel::refresh() {
    const KernelDocument* kernel = m_workspace->kernel();
    const auto program = kernel ? kernel->lastProgram() : nullptr;
    if (program && program != kernel->result().program)
        m_caption->setNote(tr("Stale: from the last version that compiled"), &Theme::warning);
    else
        m_caption->setNote(
            program ? qt(program->architecture + (program->compiler.empty() ? "" : " · " + program->compiler))
                    : QString(),
            &Theme::faint);

    const std::pair wanted(program, m_raw->isChecked());
    if (std::exchange(m_shown, wanted) == wanted)
        return;
    m_listing.run(
        [wanted] {
            return !wanted.first   ? ""
                   : wanted.second ? wanted.first->code.ptx
                                   : ptx::withoutDebugLines(wanted.first->code.ptx);
        },
        [this](const std::string& listing) { m_view->replaceContent(listing); });
}

} // namespace kpad::gui
