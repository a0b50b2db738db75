// The panels and the commands that look inside a run.
#include "app/gui/analysis/access_panel.h"
#include "app/gui/analysis/findings_panel.h"
#include "app/gui/analysis/profile_panel.h"
#include "app/gui/analysis/stepper_panel.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/editor/step_margin.h"
#include "app/gui/launch/launch_panel.h"
#include "app/gui/window/main_window.h"
#include "app/gui/window/menu_items.h"

#include <QDockWidget>
#include <QMenuBar>

namespace kpad::gui {

void MainWindow::addAnalysisPanels() {
    Analyser* analyser = m_workspace->analyser();
    QDockWidget* findings = addDock(Results, tr("Findings"), "findingsDock", new FindingsPanel(m_workspace));
    QDockWidget* profile = addDock(Results, tr("Profile"), "profileDock", new ProfilePanel(m_workspace));
    QDockWidget* accesses = addDock(Results, tr("Accesses"), "accessesDock", new AccessPanel(analyser));
    m_stepper = new StepperPanel(m_workspace->debugger());
    QDockWidget* stepper = addDock(Results, tr("Stepper"), "stepperDock", m_stepper);
    connect(analyser, &Analyser::checkChanged, findings, [=] {
        const std::size_t count = analyser->latestCheck() ? analyser->latestCheck()->findings.size() : 0;
        findings->setWindowTitle(count == 0 ? tr("Findings") : tr("Findings (%1)").arg(count));
    });
    for (QDockWidget* dock : {profile, accesses})
        connect(dock, &QDockWidget::visibilityChanged, dock->widget(),
                [=](bool isInSight) { analyser->setProfileInSight(dock, isInSight); });
    connect(analyser, &Analyser::accessRequested, accesses, [=] { bringForward(accesses); });
    connect(m_workspace->debugger(), &Debugger::engaged, stepper, [=] { bringForward(stepper); });
}

QList<QAction*> MainWindow::addAnalysisItems(QMenu* menu) {
    const auto add = [=, this](const QString& title, const char* key, const QString& help, const char* panel,
                               void (Analyser::*analyse)()) {
        QAction* item = addItem(menu, title, {keys(key)}, [=, this] {
            m_launch->commitTyping();
            (m_workspace->analyser()->*analyse)();
            bringForward(dock(panel));
        });
        item->setToolTip(help.arg(key));
        return item;
    };
    return {add(tr("&Check"), "F7", tr("Look for races, overruns and other bugs, on the CPU engine (%1)"), "findings",
                &Analyser::check),
            add(tr("&Profile"), "Shift+F7", tr("Count executions, sectors and bank conflicts, on the CPU engine (%1)"),
                "profile", &Analyser::profile)};
}

void MainWindow::addDebugMenu() {
    using Kind = Debugger::Kind;
    QMenu* menu = menuBar()->addMenu(tr("&Debug"));
    Debugger* debugger = m_workspace->debugger();
    const auto add = [menu](const QString& title, const QString& brief, const char* key,
                            const std::function<void()>& action) {
        QAction* item = addItem(menu, title, {keys(key)}, action);
        item->setIconText(brief);
        item->setToolTip(QString("%1 (%2)").arg(item->objectName(), key));
        return item;
    };
    const auto mover = [=, this](Kind kind) {
        return [=, this] {
            m_launch->commitTyping();
            debugger->move(kind);
        };
    };
    const QList<QAction*> moves{
        add(tr("Start or &Continue"), tr("Continue"), "F8", mover(Kind::Continue)),
        add(tr("Step a &Line"), tr("Line"), "F10", mover(Kind::Line)),
        add(tr("Step O&ver a Line"), tr("Over"), "Ctrl+F10", mover(Kind::OverLine)),
        add(tr("Step an &Instruction"), tr("Instruction"), "F11", mover(Kind::Instruction)),
        add(tr("Run to the Next Ba&rrier"), tr("To barrier"), "Shift+F8", mover(Kind::ToBarrier))};
    QAction* back = add(tr("Step &Back"), tr("Back"), "Shift+F11", [debugger] { debugger->stepBack(); });
    QAction* end = add(tr("&End Stepping"), tr("End"), "Ctrl+F8", [debugger] { debugger->end(); });
    m_stepper->offer(moves + QList{back, end});
    menu->addSeparator();
    for (const auto& [title, key, command] :
         {std::tuple(tr("&Toggle Breakpoint"), "F9", &StepMargin::toggle),
          {tr("Breakpoint C&ondition…"), "Shift+F9", &StepMargin::askForCondition}}) {
        addItem(menu, title, {keys(key)}, [this, act = command] {
            SourceEditor* editor = m_tabs->currentPage() ? m_tabs->currentPage()->editor() : nullptr;
            if (auto* margin = editor ? editor->findChild<StepMargin*>() : nullptr)
                (margin->*act)(editor->caretLine());
        });
    }
    addItem(menu, tr("Clear &All Breakpoints"), {}, [debugger] { debugger->clearBreakpoints(); });
    const auto enable = [=, this] {
        for (QAction* move : moves)
            move->setEnabled(m_workspace->kernel() != nullptr);
        back->setEnabled(debugger->canStepBack());
        end->setEnabled(debugger->view() || debugger->job().isBusy());
    };
    connect(debugger, &Debugger::changed, this, enable);
    connect(m_workspace, &Workspace::currentChanged, this, enable);
    enable();
}

} // namespace kpad::gui
