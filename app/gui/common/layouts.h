#pragma once

#include <QBoxLayout>
#include <QWidget>

namespace kpad::gui {

/// A layout without margins.
template <class Layout>
Layout* tightLayout(QWidget* owner, int spacing = 0) {
    auto* layout = new Layout(owner);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(spacing);
    return layout;
}

/// Moves or adds a widget to that place, unless it is there already.
inline void placeAt(QBoxLayout* layout, int index, QWidget* widget) {
    if (layout->indexOf(widget) == index)
        return;
    layout->removeWidget(widget);
    layout->insertWidget(index, widget);
}

/// Removes a widget that may be the sender of the signal that is being handled.
inline void discard(QWidget* widget) {
    widget->hide();
    widget->setParent(nullptr);
    widget->deleteLater();
}

} // namespace kpad::gui
