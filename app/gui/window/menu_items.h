#pragma once

#include <QMenu>

#include <functional>

namespace kpad::gui {

inline QAction* addItem(QMenu* menu, const QString& title, const QList<QKeySequence>& keys,
                        const std::function<void()>& action) {
    QAction* item = menu->addAction(title);
    item->setObjectName(QString(title).remove('&'));
    item->setShortcuts(keys);
    QObject::connect(item, &QAction::triggered, menu, action);
    return item;
}

inline QAction* addSwitch(QMenu* menu, const QString& title, bool isOn, const std::function<void(bool)>& apply) {
    QAction* item = addItem(menu, title, {}, [] {});
    item->setCheckable(true);
    item->setChecked(isOn);
    QObject::connect(item, &QAction::toggled, menu, apply);
    return item;
}

inline QKeySequence keys(const char* text) {
    return {QString(text)};
}

} // namespace kpad::gui
