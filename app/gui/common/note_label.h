#pragma once

#include "app/gui/common/theme.h"

#include <QLabel>

namespace kpad::gui {

/// Plain text in one of the theme's colours. Unless it wraps, it is cut short rather than widen its panel.
class NoteLabel : public QLabel {
public:
    using Colour = QColor Theme::*;

    explicit NoteLabel(Colour colour = &Theme::faint, QWidget* parent = nullptr);

    void setNote(const QString& text, Colour colour);
    void setNote(const QString& text) { setNote(text, m_colour); }
    /// Also hides it while there is no text.
    void showNote(const QString& text);

    QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Colour m_colour;
};

/// Whether a widget should take its colours and fonts from the theme again.
bool changesLook(const QEvent* event);

} // namespace kpad::gui
