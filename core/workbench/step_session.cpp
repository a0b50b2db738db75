#include "core/workbench/step_session.h"
#include "core/compile/kernel_names.h"
#include "core/support/text.h"

namespace kpad {
namespace {

using engine::StepCommand;

bool moves(const StepCommand& command) {
    return command.kind != StepCommand::Kind::Look;
}

} // namespace

StepSession::StepSession(Workbench& workbench, const Result& bound, bool inDebugBuild, const AnalysisOptions& options)
    : m_analyst([&] {
          const auto debugBuild = inDebugBuild ? debugBuildOf(workbench, bound, options.stop) : nullptr;
          return analystFor(debugBuild ? *debugBuild : *bound.program, bound, options.run);
      }()) {}

engine::StepView StepSession::play(std::vector<StepCommand> script, const std::stop_token& stop) {
    engine::StepView view = m_analyst.ask(worker::Step{script}, stop);
    m_script = std::move(script);
    return view;
}

engine::StepView StepSession::perform(const StepCommand& command, const std::stop_token& stop) {
    for (const engine::Breakpoint& breakpoint : command.breakpoints)
        engine::checkCondition(breakpoint.condition);
    std::vector<StepCommand> script = m_script;
    script.push_back(command);
    return play(std::move(script), stop);
}

StepSession::Code StepSession::codeAround(int ptxLine) const {
    constexpr int kReach = 80;
    const auto lines = split(m_analyst.run().code.ptx, '\n');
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

engine::StepView StepSession::stepBack(const std::stop_token& stop) {
    std::vector<StepCommand> script = m_script;
    if (canStepBack())
        script.erase(std::find_if(script.rbegin(), script.rend(), moves).base() - 1, script.end());
    return play(std::move(script), stop);
}

} // namespace kpad
