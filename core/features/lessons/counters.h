#pragma once

#include "core/expression/expression.h"
#include "core/features/lessons/lesson.h"
#include "core/session/analyses.h"

namespace kpad {

/// The names that a goal's `counter` may use, each with the value 0.
Variables counterVariables();

/// Counts what the goals ask about one run, which must outlive it. It repeats the run under an observer to do so.
class RunCounters {
public:
    RunCounters(const Bound& bound, AnalysisOptions options);

    Number valueOf(const CounterLimit& limit);

private:
    const Bound& m_bound;
    AnalysisOptions m_options;
    std::optional<Profile> m_profile;
};

} // namespace kpad
