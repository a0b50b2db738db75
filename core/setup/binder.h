#pragma once

#include "core/compile/program.h"
#include "core/gpu/gpu_model.h"
#include "core/setup/field_report.h"
#include "core/setup/plan.h"
#include "core/setup/setup.h"

namespace kpad {

constexpr std::uint64_t kMaxLoopSteps = 1'000'000;
/// When launches depend on `step`, each step is bound on its own.
constexpr std::uint64_t kMaxDistinctSteps = 100'000;

/// Evaluates a set-up against a program, with paths relative to `folder`. Every mistake that can be seen before a
/// launch goes into `report`; the plan may be run only if there is none.
Plan bindPlan(const Setup& setup, const Program& program, const GpuModel& limits, const fs::path& folder,
              FieldReport& report);

} // namespace kpad
