#include "app/gui/window/main_window.h"

#include "app/gui/common/array_files.h"
#include "app/gui/common/qt_text.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/launch/launch_panel.h"
#include "app/gui/log/log_panel.h"
#include "app/gui/outputs/outputs_panel.h"
#include "app/gui/parameters/parameters_panel.h"
#include "app/gui/printed/printed_panel.h"
#include "app/gui/ptx/ptx_panel.h"
#include "app/gui/timings/timings_panel.h"
#include "app/gui/window/status_line.h"

#include <QCloseEvent>
#include <QDockWidget>
#include <QMimeData>
#include <QScreen>

namespace kpad::gui {
namespace {

constexpr int kLayoutVersion = 1;

} // namespace

MainWindow::MainWindow(Workspace* workspace) : m_workspace(workspace), m_files(workspace, this) {
    const QSettings& settings = workspace->settings();
    applyTheme(static_cast<ThemeChoice>(settings.value("view/theme").toInt()));
    applyZoom(settings.value("view/zoom").toInt());
    setAcceptDrops(true);
    addPanels();
    addFileMenu();
    addEditMenu();
    addRunMenu();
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
    restoreState(settings.value("window/layout").toByteArray(), kLayoutVersion);

    connect(workspace, &Workspace::currentChanged, this, &MainWindow::showTitle);
    connect(workspace, &Workspace::documentOpened, this, [this](const TextDocument* document) {
        connect(document, &TextDocument::stateChanged, this, &MainWindow::showTitle);
    });
    showTitle();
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
    m_docks = {addDock(tr("PTX"), "ptxDock", new PtxPanel(m_workspace)),
               addDock(tr("Log"), "logDock", new LogPanel(m_workspace)),
               addDock(tr("Launch"), "launchDock", m_launch),
               addDock(tr("Outputs"), "outputsDock", new OutputsPanel(m_workspace)),
               addDock(tr("Timings"), "timingsDock", new TimingsPanel(m_workspace)),
               addDock(tr("Printed"), "printedDock", printed),
               addDock(tr("Parameter bytes"), "parametersDock", new ParametersPanel(m_workspace))};
    // The text comes forward when a kernel starts to print, and steps back when there is no more.
    connect(printed, &PrintedPanel::lineCountChanged, this, [this](int before, int now) {
        m_docks.printed->setWindowTitle(now == 0 ? tr("Printed") : tr("Printed (%1)").arg(now));
        if (before == 0)
            m_docks.printed->raise();
        else if (now == 0 && !m_docks.printed->visibleRegion().isEmpty())
            m_docks.outputs->raise();
    });
}

QDockWidget* MainWindow::addDock(const QString& title, const char* name, QWidget* panel) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(panel);
    return dock;
}

void MainWindow::resetLayout() {
    const auto [ptx, log, launch, outputs, timings, printed, parameters] = m_docks;
    setDockOptions(AnimatedDocks | AllowNestedDocks | AllowTabbedDocks);
    for (QDockWidget* dock : {ptx, log, launch, outputs, timings, printed, parameters}) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    addDockWidget(Qt::RightDockWidgetArea, ptx);
    splitDockWidget(ptx, log, Qt::Vertical);
    // The form is long, so it gets the window's whole height.
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    addDockWidget(Qt::LeftDockWidgetArea, launch);
    addDockWidget(Qt::BottomDockWidgetArea, outputs);
    tabifyDockWidget(outputs, timings);
    tabifyDockWidget(timings, printed);
    tabifyDockWidget(printed, parameters);
    for (QDockWidget* dock : {ptx, log, launch, outputs, timings, printed, parameters})
        dock->show();
    outputs->raise();
    resizeDocks({launch, ptx}, {width() * 26 / 100, width() * 32 / 100}, Qt::Horizontal);
    resizeDocks({ptx, log, outputs}, {height() * 34 / 100, height() * 14 / 100, height() * 40 / 100}, Qt::Vertical);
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
    m_workspace->settings().setValue("window/geometry", saveGeometry());
    m_workspace->settings().setValue("window/layout", saveState(kLayoutVersion));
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
            m_workspace->open(url.toLocalFile().toStdString());
}

} // namespace kpad::gui
