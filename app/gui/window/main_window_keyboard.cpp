// Reaching every panel and command without a pointer.
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/palette/command_palette.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/menu_items.h"

#include <QApplication>
#include <QDockWidget>
#include <QTabBar>
#include <QToolBar>

namespace kpad::gui {
namespace {

/// The first of its controls that Tab would stop at, or else the panel itself.
void focusInside(QWidget* panel) {
    QWidget* target = panel->focusProxy() ? panel->focusProxy() : panel;
    const auto takesTab = [](const QWidget* widget) {
        return (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->isEnabled() && widget->isVisible();
    };
    for (QWidget* next = panel->nextInFocusChain(); next != panel && !takesTab(target); next = next->nextInFocusChain())
        if (panel->isAncestorOf(next) && takesTab(next))
            target = next;
    panel->activateWindow();
    target->setFocus(Qt::TabFocusReason);
}

} // namespace

void MainWindow::addGoToItems(QMenu* view) {
    auto* palette = new CommandPalette(this);
    addItem(view, tr("Comm&and Palette…"), {keys("Ctrl+Shift+P")}, [palette] { palette->open(); });

    QMenu* menu = view->addMenu(tr("Go T&o"));
    addItem(menu, tr("&Editor"), {keys("Ctrl+1")}, [this] { goToEditor(); });
    const std::array<QString, GroupCount> titles{tr("Next &Side Panel"), tr("Next &Code Panel"), tr("&Log"),
                                                 tr("Next &Results Panel")};
    for (std::size_t group = 0; group < GroupCount; ++group) {
        menu->addSeparator();
        addItem(menu, titles.at(group), {keys(qPrintable(QString("Ctrl+%1").arg(group + 2)))},
                [this, group] { goToNextIn(m_docks.at(group)); });
        for (QDockWidget* each : m_docks.at(group))
            if (m_docks.at(group).size() > 1)
                addItem(menu, each->windowTitle(), {}, [this, each] {
                    goTo(each);
                })->setObjectName("goTo:" + each->objectName());
    }
    menu->addSeparator();
    addItem(menu, tr("&Tool Bar"), {keys("Ctrl+6")}, [this] { focusInside(findChild<QToolBar*>("runBar")); });

    QMenu* shown = view->addMenu(tr("Sho&w or Hide"));
    for (const auto& group : m_docks)
        for (const QDockWidget* each : group)
            shown->addAction(each->toggleViewAction());
}

/// Qt makes the panels' tab bars as it needs them, with no names, and would cut their titles down to a letter.
void MainWindow::childEvent(QChildEvent* event) {
    QMainWindow::childEvent(event);
    if (auto* tabs = event->polished() ? qobject_cast<QTabBar*>(event->child()) : nullptr) {
        tabs->setAccessibleName(tr("Panels"));
        tabs->setElideMode(Qt::ElideNone);
    }
}

/// A panel behind another's tab counts as visible, so Tab would stop where nothing can be seen.
bool MainWindow::focusNextPrevChild(bool isForward) {
    const auto hidesFocus = [](const QDockWidget* each) {
        return each->isAncestorOf(QApplication::focusWidget()) && each->visibleRegion().isEmpty();
    };
    const auto docks = findChildren<QDockWidget*>();
    QSet<QWidget*> passed;
    do {
        passed << QApplication::focusWidget();
        if (!QMainWindow::focusNextPrevChild(isForward))
            return false;
    } while (std::ranges::any_of(docks, hidesFocus) && !passed.contains(QApplication::focusWidget()));
    return true;
}

void MainWindow::goToEditor() {
    if (EditorPage* page = m_tabs->currentPage()) {
        activateWindow();
        page->setFocus();
    }
}

void MainWindow::goTo(QDockWidget* panel) {
    bringForward(panel);
    focusInside(panel->widget());
}

void MainWindow::goToNextIn(const std::vector<QDockWidget*>& group) {
    const auto focused = std::ranges::find_if(
        group, [](const QDockWidget* each) { return each->isAncestorOf(QApplication::focusWidget()); });
    const auto inFront =
        std::ranges::find_if(group, [](const QDockWidget* each) { return !each->visibleRegion().isEmpty(); });
    const auto next = focused == group.end() ? inFront : focused + 1;
    goTo(next == group.end() ? group.front() : *next);
}

} // namespace kpad::gui
