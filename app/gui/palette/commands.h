#pragma once

#include <QMainWindow>

#include <functional>
#include <vector>

namespace kpad::gui {

struct Command {
    QString title;
    QString place; ///< "View › Go To", or a panel's title.
    QString keys;
    bool isEnabled = true;
    bool isChecked = false;
    std::function<void()> run; ///< Does nothing if its menu item or control has gone since.
};

/// Every item of every menu, and then every button, list and field of the tool bar and the panels, as they are now.
std::vector<Command> commandsOf(const QMainWindow* window);

/// Those that have all the words of `query` in their title or place, the likeliest first.
std::vector<Command> matching(std::vector<Command> commands, const QString& query);

} // namespace kpad::gui
