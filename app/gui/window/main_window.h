#pragma once

#include "app/gui/document/workspace.h"
#include "app/gui/window/file_commands.h"

#include <QMainWindow>

namespace kpad::gui {

class EditorTabs;
class LaunchPanel;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Workspace* workspace);

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // main_window.cpp
    void addPanels();
    QDockWidget* addDock(const QString& title, const char* name, QWidget* panel);
    void resetLayout();
    void showTitle();

    // main_window_menus.cpp
    void addFileMenu();
    void addEditMenu();
    void addRunMenu();
    void addViewMenu();
    void addHelpMenu();
    void zoomTo(int points);

    Workspace* m_workspace;
    FileCommands m_files;
    EditorTabs* m_tabs = nullptr;
    LaunchPanel* m_launch = nullptr;
    struct {
        QDockWidget* ptx;
        QDockWidget* log;
        QDockWidget* launch;
        QDockWidget* outputs;
        QDockWidget* timings;
        QDockWidget* printed;
        QDockWidget* parameters;
    } m_docks{};
};

} // namespace kpad::gui
