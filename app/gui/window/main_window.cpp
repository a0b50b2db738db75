#include "app/gui/window/main_window.h"

#include "app/gui/common/array_files.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/document/lesson_controller.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/launch/launch_panel.h"
#include "app/gui/log/log_panel.h"
#include "app/gui/outputs/outputs_panel.h"
#include "app/gui/parameters/parameters_panel.h"
#include "app/gui/printed/printed_panel.h"

#include "app/gui/code/diff_panel.h"
#include "app/gui/code/graph_panel.h"
#include "app/gui/code/listing_panel.h"
#include "app/gui/code/resources_panel.h"
#include "app/gui/sweep/sweep_panel.h"
#include "app/gui/timings/bench_panel.h"
#include "app/gui/timings/timings_panel.h"
#include "app/gui/window/status_line.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QScreen>
#include <QStringEncoder>

namespace kpad::gui {
namespace {

constexpr int kLayoutVersion = 1;

} // namespace

MainWindow::MainWindow(Workspace* workspace)
    : m_workspace(workspace), m_lessonController(new LessonController(workspace, this)),
      m_files(workspace, m_lessonController, this) {
    const QSettings& settings = workspace->settings();
    applyTheme(static_cast<ThemeChoice>(settings.value("view/theme").toInt()));
    showZoom();
    setAcceptDrops(true);
    addPanels();
    addFileMenu();
    addEditMenu();
    addRunMenu();
    addLessonsMenu();
    addViewMenu();
    addHelpMenu();
    setStatusBar(new StatusLine(workspace));

    if (!restoreGeometry(settings.value("window/geometry").toByteArray())) {
        constexpr QSize kRoomy(1600, 960);
        resize(kRoomy.boundedTo(screen()->availableSize()));
        if (size() != kRoomy)
            setWindowState(Qt::WindowMaximized);
    }
    resetLayout();
    restoreLayout(settings.value("window/layout").toByteArray());

    connect(workspace, &Workspace::currentChanged, this, &MainWindow::showTitle);
    connect(workspace, &Workspace::documentOpened, this, [this](const TextDocument* document) {
        connect(document, &TextDocument::stateChanged, this, &MainWindow::showTitle);
    });
    showTitle();
}

void MainWindow::start(const QStringList& files) {
    const bool isFirstStart = !m_workspace->settings().contains("tabs/open");
    m_files.start(files);
    if (isFirstStart && files.isEmpty())
        bringForward(dock("welcome"));
}

void MainWindow::addPanels() {
    auto* banner = new Banner;
    banner->setObjectName("problem");
    banner->addButton(tr("OK"), [banner] { banner->setMessage({}); });
    connect(m_workspace, &Workspace::problemOccurred, banner, &Banner::setMessage);
    m_tabs = new EditorTabs(m_workspace);
    connect(m_tabs, &QTabWidget::tabCloseRequested, this,
            [this](int index) { m_files.close(m_tabs->page(index)->document()); });
    setCentralWidget(new QWidget);
    auto* layout = tightLayout<QVBoxLayout>(centralWidget());
    layout->addWidget(banner);
    layout->addWidget(m_tabs, 1);

    m_launch = new LaunchPanel(m_workspace);
    auto* printed = new PrintedPanel(m_workspace);
    Inspector* inspector = m_workspace->inspector();
    addDock(Form, tr("Launch"), "launchDock", m_launch);
    addLessonPanels();
    addDock(Code, tr("PTX"), "ptxDock", new ListingPanel(inspect::Language::Ptx, inspector));
    addDock(Code, tr("SASS"), "sassDock", new ListingPanel(inspect::Language::Sass, inspector));
    addDock(Code, tr("Graph"), "graphDock", new GraphPanel(inspector));
    addDock(Code, tr("Diff"), "diffDock", new DiffPanel(m_workspace));
    addDock(Log, tr("Log"), "logDock", new LogPanel(m_workspace));
    QDockWidget* outputsDock = addDock(Results, tr("Outputs"), "outputsDock", new OutputsPanel(m_workspace));
    addAnalysisPanels();
    addDock(Results, tr("Resources"), "resourcesDock", new ResourcesPanel(m_workspace));
    auto* timings = new TimingsPanel(m_workspace);
    connect(addDock(Results, tr("History"), "timingsDock", timings), &QDockWidget::visibilityChanged, timings,
            &TimingsPanel::setInSight);
    m_bench = new BenchPanel(m_workspace);
    addDock(Results, tr("Benchmark"), "benchDock", m_bench);
    addDock(Results, tr("Sweep"), "sweepDock", new SweepPanel(m_workspace, [this] { return m_bench->method(); }));
    QDockWidget* printedDock = addDock(Results, tr("Printed"), "printedDock", printed);
    addDock(Results, tr("Parameter bytes"), "parametersDock", new ParametersPanel(m_workspace));

    // The text comes forward when a kernel starts to print, and steps back when there is no more.
    connect(printed, &PrintedPanel::lineCountChanged, this, [=](int before, int now) {
        printedDock->setWindowTitle(now == 0 ? tr("Printed") : tr("Printed (%1)").arg(now));
        if (before == 0)
            printedDock->raise();
        else if (now == 0 && !printedDock->visibleRegion().isEmpty())
            outputsDock->raise();
    });
}

QDockWidget* MainWindow::addDock(int group, const QString& title, const char* name, QWidget* panel) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(panel);
    if (auto* code = qobject_cast<CodePanel*>(panel))
        connect(dock, &QDockWidget::visibilityChanged, code, &CodePanel::setInSight);
    m_docks.at(static_cast<std::size_t>(group)).push_back(dock);
    return dock;
}

QDockWidget* MainWindow::dock(const QString& name) const {
    return findChild<QDockWidget*>(name + "Dock");
}

void MainWindow::bringForward(QDockWidget* dock) {
    dock->show();
    dock->raise();
}

QByteArray MainWindow::layoutState() const {
    return saveState(kLayoutVersion);
}

void MainWindow::restoreLayout(const QByteArray& state) {
    if (!restoreState(state, kLayoutVersion))
        return;
    // A panel that is newer than the stored layout joins its group.
    for (const auto& group : m_docks) {
        for (QDockWidget* dock : std::span(group).subspan(1)) {
            if (!state.contains(QStringEncoder(QStringEncoder::Utf16BE)(dock->objectName()).operator QByteArray())) {
                tabifyDockWidget(group.front(), dock);
                group.front()->raise();
            }
        }
    }
}

void MainWindow::resetLayout() {
    const auto [launch, ptx, log, outputs] =
        std::array{m_docks[Form][0], m_docks[Code][0], m_docks[Log][0], m_docks[Results][0]};
    setDockOptions(AnimatedDocks | AllowNestedDocks | AllowTabbedDocks);
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    addDockWidget(Qt::RightDockWidgetArea, ptx);
    splitDockWidget(ptx, log, Qt::Vertical);
    // The form is long, so it gets the window's whole height.
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    addDockWidget(Qt::LeftDockWidgetArea, launch);
    addDockWidget(Qt::BottomDockWidgetArea, outputs);
    for (const auto& group : m_docks) {
        for (QDockWidget* dock : group) {
            if (dock != group.front())
                tabifyDockWidget(group.front(), dock);
            dock->show();
        }
        group.front()->raise();
    }
    resizeDocks({launch, ptx}, {width() * 26 / 100, width() * 32 / 100}, Qt::Horizontal);
    resizeDocks({ptx, log, outputs}, {height() * 41 / 100, height() * 12 / 100, height() * 36 / 100}, Qt::Vertical);
}

void MainWindow::showTitle() {
    const TextDocument* document = m_workspace->current();
    setWindowTitle(document ? tr("%1[*] – Kernelpad").arg(qtPath(document->path().filename())) : tr("Kernelpad[*]"));
    setWindowModified(document && document->hasUnsavedWork());
}

void MainWindow::closeEvent(QCloseEvent* event) {
    m_launch->commitTyping();
    event->setAccepted(m_files.mayCloseAll());
    if (!event->isAccepted())
        return;
    const Arrangement usual = m_beforePresenting.value_or(Arrangement{saveGeometry(), layoutState()});
    m_workspace->settings().setValue("window/geometry", usual.geometry);
    m_workspace->settings().setValue("window/layout", usual.layout);
    m_workspace->finish();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (const fs::path file = droppedArrayFile(event); !file.empty()) {
        emit m_workspace->problemOccurred(
            tr("To load %1, drop it on a buffer in the form, or on the outputs.").arg(qtPath(file.filename())));
        return;
    }
    for (const QUrl& url : event->mimeData()->urls())
        if (url.isLocalFile())
            m_files.openPath(url.toLocalFile().toStdString());
}

} // namespace kpad::gui
