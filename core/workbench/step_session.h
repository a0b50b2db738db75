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

    const std::string& ptx() const { return m_analyst.run().code.ptx; }

private:
    engine::StepView play(std::vector<engine::StepCommand> script, const std::stop_token& stop);

    worker::Analyst m_analyst;
    std::vector<engine::StepCommand> m_script;
};

} // namespace kpad
