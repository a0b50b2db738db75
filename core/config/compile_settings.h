#pragma once

#include "core/compile/compile_request.h"
#include "core/config/config.h"
#include "core/config/field_report.h"
#include "core/expression/expression.h"
#include "core/platform/files.h"
#include "core/program/program.h"

namespace kpad {

/// The architecture, options and template instances that a set-up asks for; the caller adds the source.
/// Paths are relative to `folder`. The architecture is empty if the set-up names none.
CompileRequest compileSettings(const Config& config, const Variables& variables, const fs::path& folder,
                               FieldReport& report);

} // namespace kpad
