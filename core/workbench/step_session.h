#pragma once

#include "core/workbench/analysis.h"

namespace kpad {

/// A run that is being stepped through. Its calls wait, and one thread at a time may make them. A call that throws
/// leaves the session where it was.
class StepSession {
public:
    /// With `inDebugBuild`, the -G build if there is one: only that knows the source's variables.
    StepSession(Workbench& workbench, const Result& bound, bool inDebugBuild, const AnalysisOptions& options);

    engine::StepView perform(const engine::StepCommand& command, const std::stop_token& stop);
    /// Undoes the last command that moved anything. The first one stays.
    engine::StepView stepBack(const std::stop_token& stop);
    bool canStepBack() const;

    struct Code {
        std::vector<std::string> lines;
        std::size_t next = 0;
    };
    /// The instructions and labels around a line of the PTX that is being stepped.
    Code codeAround(int ptxLine) const;

private:
    engine::StepView play(std::vector<engine::StepCommand> script, const std::stop_token& stop);

    worker::Analyst m_analyst;
    std::vector<engine::StepCommand> m_script;
};

} // namespace kpad
