#include "app/gui/editor/step_margin.h"

#include <QHelpEvent>
#include <QInputDialog>
#include <QToolTip>

namespace kpad::gui {

StepMargin::StepMargin(CodeView* editor, const TextDocument* document, Debugger* debugger)
    : QObject(editor), m_editor(editor), m_document(document), m_debugger(debugger) {
    editor->showStepMargin();
    editor->viewport()->installEventFilter(this);
    editor->addDecorator([this](int first, int end) { decorate(first, end); });
    connect(editor, &QsciScintilla::marginClicked, this, [this](int /*margin*/, int line) { toggle(line); });
    connect(debugger, &Debugger::breakpointsChanged, editor, &CodeView::redecorate);
    connect(debugger, &Debugger::changed, this, [this, shown = -1]() mutable {
        if (std::exchange(shown, currentLine()) == currentLine())
            return;
        if (shown >= 0)
            m_editor->bringIntoView(shown);
        m_editor->redecorate();
    });
}

int StepMargin::currentLine() const {
    const analysis::StepView* view = m_debugger->view();
    return view && fs::path(view->place.file).lexically_normal() == m_document->path().lexically_normal()
               ? view->place.line - 1
               : -1;
}

void StepMargin::decorate(int first, int end) {
    for (int line = first; line < end; ++line)
        if (const analysis::Breakpoint* breakpoint = m_debugger->breakpointAt(placeOf(line)))
            m_editor->markerAdd(line,
                                breakpoint->condition.empty() ? CodeView::Breakpoint : CodeView::ConditionalBreakpoint);
    if (const int line = currentLine(); line >= 0)
        for (const int marker : {CodeView::CurrentArrow, CodeView::CurrentLine})
            m_editor->markerAdd(line, marker);
}

void StepMargin::askForCondition(int line) {
    const analysis::Breakpoint* breakpoint = m_debugger->breakpointAt(placeOf(line));
    auto* dialog = new QInputDialog(m_editor);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Breakpoint at Line %1").arg(line + 1));
    dialog->setLabelText(tr("Stop for the threads where, say, blockIdx.x == 3 && threadIdx.x == 0").replace('&', "&&"));
    dialog->setTextValue(breakpoint ? qt(breakpoint->condition) : QString());
    const auto apply = [this, line, dialog](const QString& text) {
        try {
            m_debugger->setCondition(placeOf(line), text.trimmed().toStdString());
        } catch (const Error& error) {
            askForCondition(line);
            auto* again = m_editor->findChildren<QInputDialog*>().last();
            again->setLabelText(plainToolTip(qt(error.what())));
            again->setTextValue(dialog->textValue());
        }
    };
    connect(dialog, &QInputDialog::textValueSelected, this, apply);
    dialog->open();
}

bool StepMargin::eventFilter(QObject* /*watched*/, QEvent* event) {
    const auto lineInMargin = [this](QPoint point) {
        return point.x() < m_editor->marginsWidth() ? m_editor->lineUnder(point) : -1;
    };
    if (event->type() == QEvent::ContextMenu) {
        const int line = lineInMargin(static_cast<QContextMenuEvent*>(event)->pos());
        if (line >= 0)
            askForCondition(line);
        return line >= 0;
    }
    const auto* help = event->type() == QEvent::ToolTip ? static_cast<QHelpEvent*>(event) : nullptr;
    const analysis::Breakpoint* breakpoint =
        help ? m_debugger->breakpointAt(placeOf(lineInMargin(help->pos()))) : nullptr;
    if (breakpoint)
        QToolTip::showText(help->globalPos(),
                           plainToolTip(breakpoint->condition.empty()
                                            ? tr("Stops for any thread. Right-click to give a condition.")
                                            : tr("Stops where %1").arg(qt(breakpoint->condition))),
                           m_editor);
    return breakpoint != nullptr;
}

} // namespace kpad::gui
