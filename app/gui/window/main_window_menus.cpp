#include "app/gui/common/qt_text.h"
#include "app/gui/devices/remotes_dialog.h"
#include "app/gui/document/lesson_controller.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/launch/launch_panel.h"
#include "app/gui/timings/bench_panel.h"
#include "app/gui/toolchain/toolchain.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/menu_items.h"
#include "app/gui/window/run_bar.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFontDatabase>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>

namespace kpad::gui {
namespace {

const char* zoomKey(bool isPresenting) {
    return isPresenting ? "view/presentationZoom" : "view/zoom";
}

/// How much larger than the system's the text is for an audience. A projector throws any screen on the same wall, so
/// what counts is the number of lines that fit on it.
int presentationPoints(const QScreen* screen) {
    constexpr double kLinesOnScreen = 36;
    const QFont system = QFontDatabase::systemFont(QFontDatabase::GeneralFont);
    const double scale = screen->size().height() / kLinesOnScreen / QFontMetricsF(system).height();
    return qRound(system.pointSizeF() * (std::max(scale, 1.5) - 1));
}

} // namespace

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    addItem(menu, tr("&New"), {keys("Ctrl+N")}, [this] { m_workspace->createUntitled(); });
    addItem(menu, tr("&Open…"), {keys("Ctrl+O")}, [this] { m_files.open(); });
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    recent->setObjectName("recent");
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : m_workspace->recentFiles())
            recent->addAction(plainTitle(file), this, [this, file] { m_workspace->open(file.toStdString()); });
        recent->setEnabled(!recent->isEmpty());
    });
    menu->addSeparator();
    const auto addForDocument = [this, menu](const QString& title, const char* shortcut,
                                             bool (FileCommands::*command)(TextDocument*)) {
        QAction* item = addItem(menu, title, {keys(shortcut)}, [this, command] {
            m_launch->commitTyping();
            (m_files.*command)(m_workspace->current());
        });
        item->setEnabled(false);
        connect(m_workspace, &Workspace::currentChanged, item,
                [this, item] { item->setEnabled(m_workspace->current() != nullptr); });
    };
    addForDocument(tr("&Save"), "Ctrl+S", &FileCommands::save);
    addForDocument(tr("Save &As…"), "Ctrl+Shift+S", &FileCommands::saveAs);
    addForDocument(tr("&Close"), "Ctrl+W", &FileCommands::close);
    menu->addSeparator();
    addItem(menu, tr("Save as a &Hand-out…"), {}, [this] {
        m_launch->commitTyping();
        m_files.saveHandout();
    });
    addItem(menu, tr("Export as a C&UDA Program…"), {}, [this] { m_files.exportRun(ExportForm::Cuda); });
    addItem(menu, tr("Export as a &Python Script…"), {}, [this] { m_files.exportRun(ExportForm::Python); });
    menu->addSeparator();
    addItem(menu, tr("&Quit"), {keys("Ctrl+Q")}, [this] { close(); });
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    const auto add = [this, menu](const QString& title, const char* shortcut,
                                  const std::function<void(SourceEditor*)>& action) {
        addItem(menu, title, {keys(shortcut)}, [this, action] {
            if (const EditorPage* page = m_tabs->currentPage())
                action(page->editor());
        });
    };
    // A field or a view that has the focus takes these keys for itself; they reach the menu only from elsewhere.
    add(tr("&Undo"), "Ctrl+Z", &SourceEditor::undo);
    add(tr("&Redo"), "Ctrl+Shift+Z", &SourceEditor::redo);
    menu->addSeparator();
    add(tr("Cu&t"), "Ctrl+X", &SourceEditor::cut);
    add(tr("&Copy"), "Ctrl+C", &SourceEditor::copy);
    add(tr("&Paste"), "Ctrl+V", &SourceEditor::paste);
    menu->addSeparator();
    const auto findBar = [this] {
        for (const QWidget* owner = QApplication::focusWidget(); owner; owner = owner->parentWidget())
            if (auto* nearest = owner->findChild<FindBar*>(QString(), Qt::FindDirectChildrenOnly))
                return nearest;
        return m_tabs->currentPage()->findBar();
    };
    add(tr("&Find…"), "Ctrl+F", [findBar](SourceEditor*) { findBar()->open(false); });
    add(tr("Find &Next"), "F3", [findBar](SourceEditor*) { findBar()->findNext(true); });
    add(tr("Find Pre&vious"), "Shift+F3", [findBar](SourceEditor*) { findBar()->findNext(false); });
    add(tr("R&eplace…"), "Ctrl+H", [this](SourceEditor*) { m_tabs->currentPage()->findBar()->open(true); });
    add(tr("&Go to Line…"), "Ctrl+L", [this](SourceEditor* editor) {
        bool isAccepted = false;
        const int line =
            QInputDialog::getInt(this, tr("Go to Line"), tr("Line"), 1, 1, editor->lines(), 1, &isAccepted);
        if (isAccepted)
            editor->goTo(line, 0);
    });
    menu->addSeparator();
    add(tr("Toggle C&omment"), "Ctrl+/", &SourceEditor::toggleComment);
    add(tr("Complete &Word"), "Ctrl+Space", &SourceEditor::autoCompleteFromAll);
}

void MainWindow::addRunMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Run"));
    QAction* run = addItem(menu, tr("&Run"), {keys("F5"), keys("Ctrl+R")}, [this] {
        m_launch->commitTyping();
        m_workspace->run();
    });
    QAction* stop = addItem(menu, tr("&Stop"), {keys("Shift+F5")}, [this] {
        m_workspace->stop();
        m_lessonController->stop();
    });
    QAction* measure = addItem(menu, tr("&Benchmark"), {keys("F6")}, [this] {
        m_launch->commitTyping();
        m_bench->parentWidget()->show();
        m_bench->parentWidget()->raise();
        m_bench->start();
    });
    measure->setToolTip(tr("Save, run, and time by many samples (F6)"));
    const QList<QAction*> tools = QList{measure} + addAnalysisItems(menu);
    run->setToolTip(tr("Save and run (F5)"));
    stop->setToolTip(tr("Stop (Shift+F5)"));
    addItem(menu, tr("Edit &Launch File as Text"), {}, [this] { m_workspace->openLaunchFileAsText(); });
    addItem(menu, tr("Remote De&vices…"), {}, [this] { showRemotesDialog(m_workspace, this); });
    menu->addSeparator();
    for (const auto& [title, choice] :
         {std::pair(tr("Show &Errors While Typing"), &RunPreferences::showsErrorsWhileTyping),
          std::pair(tr("Run While &Typing"), &RunPreferences::runsWhileTyping),
          std::pair(tr("Always Look for &Unwritten Elements"), &RunPreferences::findsUnwritten)}) {
        addSwitch(menu, title, m_workspace->preferences().*choice, [this, member = choice](bool isOn) {
            RunPreferences preferences = m_workspace->preferences();
            preferences.*member = isOn;
            m_workspace->setPreferences(preferences);
        });
    }
    const auto setChecks = [this](bool isOn) {
        m_workspace->settings().setValue("run/checksAfter", isOn);
        m_workspace->analyser()->setChecksAfterRuns(isOn);
    };
    setChecks(m_workspace->settings().value("run/checksAfter", true).toBool());
    addSwitch(menu, tr("Check &After Small Runs"), m_workspace->settings().value("run/checksAfter").toBool(),
              setChecks);

    const auto enable = [this, run, stop, tools] {
        for (QAction* action : QList{run} + tools)
            action->setEnabled(m_workspace->kernel() != nullptr);
        stop->setEnabled(m_workspace->isBusy() || m_lessonController->job().isBusy());
    };
    connect(m_workspace, &Workspace::activityChanged, this, enable);
    connect(m_workspace->analyser(), &Analyser::checkChanged, this, enable);
    connect(m_workspace->analyser(), &Analyser::profileChanged, this, enable);
    connect(m_workspace->debugger(), &Debugger::changed, this, enable);
    connect(m_lessonController, &LessonController::gradeChanged, this, enable);
    enable();
    addToolBar(new RunBar(m_workspace, run, stop, tools));
    addDebugMenu();

    QMenu* exampleMenu = menuBar()->addMenu(tr("E&xamples"));
    exampleMenu->setObjectName("examples");
    for (const Example& example : examples())
        addItem(exampleMenu, qt(example.title), {}, [this, &example] { m_workspace->openExample(example); });
}

void MainWindow::addViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    addGoToItems(menu);
    addItem(menu, tr("&Reset Layout"), {}, [this] {
        resetLayout();
        if (m_beforePresenting)
            arrangeForPresenting();
    });
    menu->addSeparator();
    addSwitch(menu, tr("Presentation &Mode"), false, [this](bool isOn) { present(isOn); })->setShortcut(keys("F12"));
    addItem(menu, tr("Zoom &In"), {keys("Ctrl++"), keys("Ctrl+=")}, [this] { zoomTo(zoom() + 1); });
    addItem(menu, tr("&Zoom Out"), {keys("Ctrl+-")}, [this] { zoomTo(zoom() - 1); });
    addItem(menu, tr("&Normal Size"), {keys("Ctrl+0")}, [this] { zoomTo(0); });
    menu->addSeparator();
    auto* themes = new QActionGroup(menu);
    for (const QString& title : {tr("&System Theme"), tr("&Light"), tr("&Dark")}) {
        const auto index = static_cast<int>(themes->actions().size());
        QAction* item = addItem(menu, title, {}, [this, index] {
            m_workspace->settings().setValue("view/theme", index);
            applyTheme(static_cast<ThemeChoice>(index));
        });
        item->setCheckable(true);
        item->setChecked(index == m_workspace->settings().value("view/theme").toInt());
        themes->addAction(item);
    }
    menu->addSeparator();
    const auto addSetting = [this, menu](const QString& title, const char* key,
                                         const std::function<void(bool)>& apply) {
        apply(m_workspace->settings().value(key, true).toBool());
        addSwitch(menu, title, m_workspace->settings().value(key, true).toBool(), [=, this](bool isOn) {
            m_workspace->settings().setValue(key, isOn);
            apply(isOn);
        });
    };
    addSetting(tr("&Colour Linked Lines"), "view/colours",
               [this](bool isOn) { m_workspace->inspector()->setShowsColours(isOn); });
    addSetting(tr("Scroll To&gether"), "view/scrollTogether",
               [this](bool isOn) { m_workspace->inspector()->setScrollsTogether(isOn); });
    addSetting(tr("&Hints"), "view/hints", [this](bool) { m_tabs->showDiagnostics(); });
    menu->addSeparator();
    const auto turn = [this](int by) {
        m_tabs->setCurrentIndex((m_tabs->currentIndex() + m_tabs->count() + by) % std::max(m_tabs->count(), 1));
    };
    addItem(menu, tr("Next &Tab"), {keys("Ctrl+PgDown")}, [turn] { turn(1); });
    addItem(menu, tr("&Previous Tab"), {keys("Ctrl+PgUp")}, [turn] { turn(-1); });
}

void MainWindow::zoomTo(int points) {
    m_workspace->settings().setValue(zoomKey(m_beforePresenting.has_value()), std::clamp(points, -3, 20));
    showZoom();
}

int MainWindow::zoom() const {
    return m_workspace->settings().value(zoomKey(m_beforePresenting.has_value())).toInt();
}

void MainWindow::showZoom() {
    applyZoom(zoom() + (m_beforePresenting ? presentationPoints(screen()) : 0));
}

void MainWindow::addHelpMenu() {
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    addToolchain(this, help, m_workspace);
    addItem(help, tr("&About Kernelpad"), {}, [this] {
        QMessageBox::about(
            this, tr("About Kernelpad"),
            tr("Kernelpad %1\nA playground for CUDA kernels.\n\nThe manual is in the docs folder of its source.")
                .arg(KERNELPAD_VERSION));
    });
}

} // namespace kpad::gui
