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
class LessonController;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Workspace* workspace);

    /// Starts the workspace with these files, among which may be hand-outs and folders of lessons.
    void start(const QStringList& files);
    LessonController* lessonController() const { return m_lessonController; }

protected:
    void childEvent(QChildEvent* event) override;
    bool focusNextPrevChild(bool isForward) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    // main_window.cpp
    void addPanels();
    QDockWidget* addDock(int group, const QString& title, const char* name, QWidget* panel);
    /// By its name, without "Dock".
    QDockWidget* dock(const QString& name) const;
    static void bringForward(QDockWidget* dock);
    QByteArray layoutState() const;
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
    int zoom() const;
    void showZoom();

    // main_window_analysis.cpp
    void addAnalysisPanels();
    QList<QAction*> addAnalysisItems(QMenu* menu);
    void addDebugMenu();

    // main_window_teaching.cpp
    void addLessonPanels();
    void addLessonsMenu();
    void present(bool isOn);
    void arrangeForPresenting();

    // main_window_keyboard.cpp
    void addGoToItems(QMenu* view);
    void goToEditor();
    void goTo(QDockWidget* panel);
    void goToNextIn(const std::vector<QDockWidget*>& group);

    Workspace* m_workspace;
    LessonController* m_lessonController;
    FileCommands m_files;
    EditorTabs* m_tabs = nullptr;
    LaunchPanel* m_launch = nullptr;
    BenchPanel* m_bench = nullptr;
    StepperPanel* m_stepper = nullptr;
    /// Each group shares a place, as tabs.
    enum Group : std::uint8_t { Form, Code, Log, Results, GroupCount };
    std::array<std::vector<QDockWidget*>, GroupCount> m_docks;

    struct Arrangement {
        QByteArray geometry;
        QByteArray layout;
        Qt::WindowStates windowState;
    };
    std::optional<Arrangement> m_beforePresenting; ///< Set only in presentation mode.
};

} // namespace kpad::gui
