#include "app/gui/document/debugger.h"

#include "app/gui/document/workspace.h"
#include "core/support/line_map.h"

namespace kpad::gui {

namespace {

bool isPartOf(const Result& subject, const fs::path& file) {
    return fs::path(subject.job->request.path).lexically_normal() == file ||
           std::ranges::any_of(subject.dependencies,
                               [&](const fs::path& each) { return each.lexically_normal() == file; });
}

} // namespace

Debugger::Debugger(Workspace* workspace) : m_workspace(workspace) {
    connect(&m_job, &StoppableJob::changed, this, &Debugger::changed);
    connect(workspace->analyser(), &Analyser::subjectChanged, this, &Debugger::end);
    connect(workspace, &Workspace::documentOpened, this, &Debugger::followEdits);
}

void Debugger::followEdits(const TextDocument* document) {
    connect(document, &TextDocument::textEdited, this, [this, document, before = document->text()]() mutable {
        const std::string file = document->path().lexically_normal().string();
        const std::string old = std::exchange(before, document->text());
        if (m_run && isPartOf(m_run->subject, file))
            end();
        if (m_breakpoints.empty())
            return;
        const LineMap lines(old, before);
        const bool losesLines = std::ranges::count(before, '\n') < std::ranges::count(old, '\n');
        std::erase_if(m_breakpoints, [&](const engine::Breakpoint& each) {
            return losesLines && each.place.file == file && lines.forward(each.place.line) == 0;
        });
        for (engine::Breakpoint& breakpoint : m_breakpoints)
            if (breakpoint.place.file == file && lines.forward(breakpoint.place.line) != 0)
                breakpoint.place.line = lines.forward(breakpoint.place.line);
        emit breakpointsChanged();
    });
}

const engine::Breakpoint* Debugger::breakpointAt(const SourceLine& place) const {
    const auto found = std::ranges::find(m_breakpoints, place, &engine::Breakpoint::place);
    return found == m_breakpoints.end() ? nullptr : &*found;
}

void Debugger::toggleBreakpoint(const SourceLine& place) {
    if (std::erase_if(m_breakpoints, [&](const engine::Breakpoint& each) { return each.place == place; }) == 0)
        m_breakpoints.push_back({place});
    emit breakpointsChanged();
}

void Debugger::clearBreakpoints() {
    m_breakpoints.clear();
    emit breakpointsChanged();
}

void Debugger::setCondition(const SourceLine& place, const std::string& condition) {
    engine::checkCondition(condition);
    std::erase_if(m_breakpoints, [&](const engine::Breakpoint& each) { return each.place == place; });
    m_breakpoints.push_back({place, condition});
    emit breakpointsChanged();
}

void Debugger::begin(const Result& subject, bool isInDebugBuild) {
    end();
    m_run = shareLarge<Run>(m_workspace->kernel()->workbench(), subject, isInDebugBuild,
                            m_workspace->analyser()->options());
}

void Debugger::end() {
    m_run.reset();
    m_state.reset();
    m_job.stop();
}

void Debugger::move(Kind kind) {
    if (m_job.isBusy())
        return;
    emit engaged();
    m_workspace->analyser()->whenBound([this, kind] {
        const bool isNew = !m_state || m_state->view.isOver;
        if (isNew)
            begin(m_workspace->analyser()->subject(), true);
        std::vector<engine::Breakpoint> own;
        std::ranges::copy_if(m_breakpoints, std::back_inserter(own), [&](const engine::Breakpoint& each) {
            return kind == Kind::Continue && isPartOf(m_run->subject, each.place.file);
        });
        perform(engine::StepCommand{.kind = isNew && own.empty() ? Kind::Line : kind, .breakpoints = own});
    });
}

void Debugger::lookAt(unsigned warp) {
    if (m_state && !m_job.isBusy() && warp != m_state->view.warp)
        perform(engine::StepCommand{Kind::Look, warp});
}

void Debugger::stepBack() {
    if (canStepBack() && !m_job.isBusy())
        perform(std::nullopt);
}

void Debugger::goTo(const Result& subject, const engine::ExecutionPoint& point) {
    begin(subject, point.isInDebugBuild);
    emit engaged();
    perform(engine::StepCommand{.kind = Kind::GoTo, .target = point});
}

void Debugger::perform(const std::optional<engine::StepCommand>& command) {
    m_job.run(
        [run = m_run, command](const std::stop_token& stop) {
            StepSession& session = run->session
                                       ? *run->session
                                       : run->session.emplace(*run->workbench, run->subject, run->isInDebugBuild,
                                                              AnalysisOptions{run->options.run, stop});
            engine::StepView view = command ? session.perform(*command, stop) : session.stepBack(stop);
            StepSession::Code code = session.codeAround(view.ptxLine);
            return std::make_shared<const State>(State{std::move(view), std::move(code), session.canStepBack()});
        },
        [this](const std::shared_ptr<const State>& state) { m_state = state; });
}

} // namespace kpad::gui
