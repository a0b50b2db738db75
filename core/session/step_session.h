#pragma once

#include "core/session/analyses.h"

namespace kpad {

/// A run that is being stepped through. Its calls wait, and one thread at a time may make them. A call that throws
/// leaves the session where it was.
class StepSession {
public:
    /// With `inDebugBuild`, the -G build if there is one: only that knows the source's variables.
    StepSession(KernelSession& session, const Bound& bound, bool inDebugBuild, const AnalysisOptions& options);

    analysis::StepView perform(const analysis::StepCommand& command, const std::stop_token& stop);
    /// Undoes the last command that moved anything. The first one stays.
    analysis::StepView stepBack(const std::stop_token& stop);
    bool canStepBack() const;

    struct Code {
        std::vector<std::string> lines;
        std::size_t next = 0;
    };
    /// The instructions and labels around a line of the PTX that is being stepped.
    Code codeAround(int ptxLine) const;

private:
    analysis::StepView play(std::vector<analysis::StepCommand> script, const std::stop_token& stop);

    worker::AnalysisWorker m_worker;
    std::vector<analysis::StepCommand> m_script;
};

} // namespace kpad
