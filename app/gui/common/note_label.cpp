#include "app/gui/common/note_label.h"

#include "app/gui/common/qt_text.h"

#include <QEvent>
#include <QPainter>
#include <utility>

namespace kpad::gui {

NoteLabel::NoteLabel(Colour colour, QWidget* parent) : QLabel(parent), m_colour(colour) {
    setTextFormat(Qt::PlainText);
}

void NoteLabel::setNote(const QString& text, Colour colour) {
    if (std::exchange(m_colour, colour) == colour && text == this->text())
        return;
    setText(text);
    setToolTip(wordWrap() ? QString() : plainToolTip(text));
    update();
}

void NoteLabel::showNote(const QString& text) {
    setNote(text);
    setVisible(!text.isEmpty());
}

QSize NoteLabel::minimumSizeHint() const {
    return {0, QLabel::minimumSizeHint().height()};
}

void NoteLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setPen(theme().*m_colour);
    const QRect area = contentsRect();
    const int flags = static_cast<int>(alignment().toInt()) | (wordWrap() ? Qt::TextWordWrap : Qt::TextSingleLine);
    painter.drawText(area, flags,
                     wordWrap() ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, area.width() + 1));
}

bool changesLook(const QEvent* event) {
    return event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange;
}

} // namespace kpad::gui
