#pragma once

#include "core/lessons/lesson.h"
#include "core/setup/expression.h"
#include "core/workbench/analysis.h"

namespace kpad {

/// The names that a goal's `counter` may use, each with the value 0.
Variables counterVariables();

/// Counts what the goals ask about one run, which must outlive it. It repeats the run under an observer to do so.
class RunCounters {
public:
    RunCounters(const Result& ran, AnalysisOptions options);

    Number valueOf(const CounterLimit& limit);

private:
    const Result& m_ran;
    AnalysisOptions m_options;
    std::optional<Profile> m_profile;
};

} // namespace kpad
