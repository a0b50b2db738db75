#pragma once

#include "core/config/config.h"
#include "core/config/field_report.h"
#include "core/config/plan.h"
#include "core/gpu/gpu_model.h"
#include "core/program/program.h"

namespace kpad {

constexpr std::uint64_t kMaxLoopSteps = 1'000'000;
/// When launches depend on `step`, each step is bound on its own.
constexpr std::uint64_t kMaxDistinctSteps = 100'000;

/// Evaluates a set-up against a program, with paths relative to `folder`. Every mistake that can be seen before a
/// launch goes into `report`; the plan may be run only if there is none.
Plan bindPlan(const Config& config, const Program& program, const GpuModel& limits, const fs::path& folder,
              FieldReport& report);

} // namespace kpad
