#include "core/session/step_session.h"
#include "core/base/text.h"
#include "core/program/kernel_names.h"

namespace kpad {
namespace {

using analysis::StepCommand;

bool moves(const StepCommand& command) {
    return command.kind != StepCommand::Kind::Look;
}

} // namespace

StepSession::StepSession(KernelSession& session, const Bound& bound, bool inDebugBuild, const AnalysisOptions& options)
    : m_worker([&] {
          const auto debugBuild = inDebugBuild ? debugBuildOf(session, bound, options.stop) : nullptr;
          return analysisWorkerFor(debugBuild ? *debugBuild : *bound.program, bound, options.run);
      }()) {}

analysis::StepView StepSession::play(std::vector<StepCommand> script, const std::stop_token& stop) {
    analysis::StepView view = m_worker.ask(worker::Step{script}, stop);
    m_script = std::move(script);
    return view;
}

analysis::StepView StepSession::perform(const StepCommand& command, const std::stop_token& stop) {
    for (const analysis::Breakpoint& breakpoint : command.breakpoints)
        analysis::checkCondition(breakpoint.condition);
    std::vector<StepCommand> script = m_script;
    script.push_back(command);
    return play(std::move(script), stop);
}

StepSession::Code StepSession::codeAround(int ptxLine) const {
    constexpr int kReach = 80;
    const auto lines = split(m_worker.run().code.ptx, '\n');
    Code code;
    for (int line = std::max(ptxLine - kReach, 1);
         ptxLine != 0 && line <= std::min(ptxLine + kReach, static_cast<int>(lines.size())); ++line) {
        const std::string_view text = trim(lines[static_cast<std::size_t>(line - 1)]);
        code.next = line == ptxLine ? code.lines.size() : code.next;
        if (line == ptxLine || (text.size() > 1 && !text.starts_with('.') && text.find("//") > 2 &&
                                !text.starts_with("$L__tmp") && !text.starts_with("$L__func")))
            code.lines.push_back(withReadableNames(join(splitWords(text), " ")));
    }
    return code;
}

bool StepSession::canStepBack() const {
    return std::ranges::count_if(m_script, moves) > 1;
}

analysis::StepView StepSession::stepBack(const std::stop_token& stop) {
    std::vector<StepCommand> script = m_script;
    if (canStepBack())
        script.erase(std::find_if(script.rbegin(), script.rend(), moves).base() - 1, script.end());
    return play(std::move(script), stop);
}

} // namespace kpad
