#pragma once

#include "app/gui/document/workspace.h"
#include "app/gui/window/file_commands.h"

#include <QMainWindow>
#include <array>

namespace kpad::gui {

class BenchPanel;
class EditorTabs;
class LaunchPanel;
class StepperPanel;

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
    QDockWidget* addDock(int group, const QString& title, const char* name, QWidget* panel);
    void restoreLayout(const QByteArray& state);
    void resetLayout();
    void showTitle();

    // main_window_menus.cpp
    void addFileMenu();
    void addEditMenu();
    void addRunMenu();
    void addViewMenu();
    void addHelpMenu();
    void zoomTo(int points);

    // main_window_analysis.cpp
    void addAnalysisPanels();
    QList<QAction*> addAnalysisItems(QMenu* menu);
    void addDebugMenu();

    Workspace* m_workspace;
    FileCommands m_files;
    EditorTabs* m_tabs = nullptr;
    LaunchPanel* m_launch = nullptr;
    BenchPanel* m_bench = nullptr;
    StepperPanel* m_stepper = nullptr;
    /// Each group shares a place, as tabs.
    enum Group : std::uint8_t { Form, Code, Log, Results, GroupCount };
    std::array<std::vector<QDockWidget*>, GroupCount> m_docks;
};

} // namespace kpad::gui
