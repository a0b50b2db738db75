#pragma once

#include <QColor>
#include <QFont>

namespace kpad::gui {

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

/// The colours that a palette has no role for.
struct Theme {
    QColor background;
    QColor panel;
    QColor text;
    QColor faint;
    QColor line;
    QColor accent;
    QColor selection;
    QColor good;
    QColor warning;
    QColor error;
    QColor keyword;
    QColor builtIn;
    QColor number;
    QColor string;
};

/// The one that suits the application's palette. Widgets hear of a change as QEvent::PaletteChange.
const Theme& theme();
void applyTheme(ThemeChoice choice);

/// Sizes all the text, by points from the system's size. Widgets hear of it as QEvent::FontChange.
void applyZoom(int points);
QFont codeFont();

/// `colour` laid over the background with the given opacity.
QColor tint(const QColor& colour, double opacity);

/// One of the pale colours that tie a line of source to its code. Neighbours differ most.
QColor bandColour(int band);

} // namespace kpad::gui
