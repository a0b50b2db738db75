#include "app/gui/editor/code_view.h"

#include "app/gui/common/note_label.h"
#include "app/gui/editor/lexers.h"

#include <QEvent>

namespace kpad::gui {

CodeView::CodeView(Language language, QWidget* parent) : QsciScintilla(parent), m_language(language) {
    setUtf8(true);
    setEolMode(EolUnix);
    setFrameShape(QFrame::NoFrame);
    setTabWidth(4);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 6);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(1);
    if (language != Language::Plain)
        setLexer(language == Language::Cuda ? makeCudaLexer(this) : makePtxLexer(this));
    connect(this, &QsciScintilla::linesChanged, this, &CodeView::fitMargin);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeView::fitMargin);
    CodeView::applyLook();
}

void CodeView::replaceContent(const std::string& content) {
    if (content == this->content())
        return;
    int line = 0;
    int index = 0;
    getCursorPosition(&line, &index);
    const int top = firstVisibleLine();
    const bool wasReadOnly = isReadOnly();
    setReadOnly(false);
    SendScintilla(SCI_SETTEXT, 0UL, content.c_str());
    setReadOnly(wasReadOnly);
    line = std::min(line, lines() - 1);
    setCursorPosition(line, std::min(index, std::max(static_cast<int>(text(line).size()) - 1, 0)));
    setFirstVisibleLine(top);
}

void CodeView::applyLook() {
    const Theme& colours = theme();
    if (QsciLexer* styles = lexer()) {
        styles->setDefaultPaper(colours.background);
        styles->setDefaultColor(colours.text);
        styles->setDefaultFont(codeFont());
        styles->setPaper(colours.background);
        styles->setColor(colours.text);
        styles->setFont(codeFont());
        m_language == Language::Cuda ? colourCuda(*styles, colours) : colourPtx(*styles, colours);
    } else {
        setPaper(colours.background);
        setColor(colours.text);
        setFont(codeFont());
    }
    setMarginsFont(codeFont());
    setMarginsBackgroundColor(colours.background);
    setMarginsForegroundColor(tint(colours.faint, 0.8));
    setCaretForegroundColor(colours.text);
    setSelectionBackgroundColor(colours.selection);
    resetSelectionForegroundColor();
    fitMargin();
}

void CodeView::changeEvent(QEvent* event) {
    QsciScintilla::changeEvent(event);
    if (changesLook(event))
        applyLook();
}

void CodeView::fitMargin() {
    setMarginWidth(0, QString(QString::number(std::max(lines(), 10)).size() + 1, '9'));
}

} // namespace kpad::gui
