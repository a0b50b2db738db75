// Lessons, the welcome page and presentation mode.
#include "app/gui/common/theme.h"
#include "app/gui/lessons/lesson_panel.h"
#include "app/gui/welcome/welcome_page.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/menu_items.h"

#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>

namespace kpad::gui {

void MainWindow::addLessonsMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Lessons"));
    const QList<QAction*> inLesson{
        addItem(menu, tr("Next &Hint"), {keys("F2")},
                [this] {
                    m_lessonController->showHint();
                    bringForward(dock("lesson"));
                }),
        addItem(menu, tr("Show the &Solution"), {}, [this] { m_lessonController->showSolution(); }),
        addItem(menu, tr("Start &Over"), {}, [this] { m_lessonController->startOver(); }),
        addItem(menu, tr("&Next Lesson"), {}, [this] { m_lessonController->openNext(); })};
    menu->addSeparator();
    addItem(menu, tr("Open a &Teacher's Folder…"), {}, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Open a Lesson, or a Folder of Lessons"));
            !folder.isEmpty())
            m_lessonController->openFolder(folder.toStdString());
    });
    QAction* forget =
        addItem(menu, tr("&Forget Teachers' Folders"), {}, [this] { m_lessonController->forgetFolders(); });
    menu->addSeparator();

    const auto refresh = [=, this, fixed = menu->actions().size()] {
        const auto& entries = m_lessonController->entries();
        const LessonController::Entry* current = m_lessonController->current();
        inLesson[0]->setEnabled(current && current->progress.hintsShown < current->lesson().hints.size());
        inLesson[1]->setEnabled(current && !current->lesson().solution.empty());
        inLesson[2]->setEnabled(current != nullptr);
        inLesson[3]->setEnabled(m_lessonController->hasNext());
        forget->setEnabled(m_lessonController->hasFolders());
        QList<QAction*> items = menu->actions().mid(fixed);
        while (std::cmp_greater(items.size(), entries.size()))
            delete items.takeLast();
        for (std::size_t i = 0; i < entries.size(); ++i) {
            if (std::cmp_equal(i, items.size()))
                items << addItem(menu, {}, {}, [this, i] { m_lessonController->open(i); });
            QAction* item = items[static_cast<qsizetype>(i)];
            item->setObjectName("lesson:" + qt(entries[i].lesson().name));
            item->setText(plainTitle(qt(entries[i].lesson().title)) + (entries[i].progress.isDone ? " ✓" : ""));
        }
    };
    connect(m_lessonController, &LessonController::entriesChanged, this, refresh);
    connect(m_lessonController, &LessonController::currentChanged, this, refresh);
    refresh();
}

void MainWindow::addLessonPanels() {
    QDockWidget* lesson = addDock(Form, tr("Lesson"), "lessonDock", new LessonPanel(m_lessonController));
    connect(m_lessonController, &LessonController::lessonOpened, this, [this, lesson] {
        bringForward(lesson);
        if (const LessonController::Entry* entry = m_lessonController->current();
            entry && !entry->lesson().panel.empty())
            dock(qt(entry->lesson().panel))->raise();
        goToEditor();
    });
    connect(m_lessonController, &LessonController::currentChanged, this, [this, lesson] {
        if (m_lessonController->current())
            lesson->raise();
        else if (!lesson->visibleRegion().isEmpty())
            dock("launch")->raise();
    });

    auto* welcome = new WelcomePage(m_lessonController);
    addDock(Form, tr("Welcome"), "welcomeDock", welcome);
    connect(m_workspace, &Workspace::documentOpened, this, [this] {
        if (!dock("welcome")->visibleRegion().isEmpty())
            dock("launch")->raise();
    });
    const auto offer = [=, this](const QString& title, const QString& help, const QString& item) {
        welcome->offer(title, help, [this, item] { findChild<QAction*>(item)->trigger(); });
    };
    offer(tr("New kernel"), tr("Type or paste one, and press F5"), tr("New"));
    offer(tr("Open a file…"), tr("A .cu, a .ptx, a launch file or a hand-out"), tr("Open…"));
    welcome->offer(tr("Examples"), tr("Kernels that are ready to run"),
                   [this] { findChild<QMenu*>("examples")->popup(QCursor::pos()); });
    offer(tr("Teacher's folder…"), tr("Add the lessons of a course"), tr("Open a Teacher's Folder…"));
}

void MainWindow::present(bool isOn) {
    if (isOn == m_beforePresenting.has_value())
        return;
    const auto before = std::exchange(m_beforePresenting, {});
    if (isOn)
        m_beforePresenting = {saveGeometry(), layoutState(), windowState()};
    showZoom();
    // Their tabs name the panels well enough, and height is scarce.
    for (const auto& group : m_docks) {
        for (QDockWidget* each : group) {
            delete each->titleBarWidget();
            each->setTitleBarWidget(isOn ? new QWidget : nullptr);
            each->widget()->setMinimumWidth(isOn ? 1 : 0); // Large text must not push the window off the screen.
        }
    }
    if (isOn) {
        setWindowState(windowState() | Qt::WindowFullScreen);
        arrangeForPresenting();
    } else if (before) {
        setWindowState(before->windowState);
        restoreLayout(before->layout);
    }
}

/// Large text leaves room for the source, some results and a lesson. The other panels are still a key away.
void MainWindow::arrangeForPresenting() {
    for (const Group group : {Form, Code, Log})
        for (QDockWidget* each : m_docks.at(group))
            each->setVisible(each == dock("lesson") && m_lessonController->current());
    for (const char* name : {"resources", "timings", "bench", "sweep", "parameters"})
        if (dock(name)->visibleRegion().isEmpty())
            dock(name)->hide();
}

} // namespace kpad::gui
