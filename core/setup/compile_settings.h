#pragma once

#include "core/compile/program.h"
#include "core/setup/expression.h"
#include "core/setup/field_report.h"
#include "core/setup/setup.h"
#include "core/support/files.h"

namespace kpad {

/// The architecture, options and template instances that a set-up asks for; the caller adds the source.
/// Paths are relative to `folder`. The architecture is empty if the set-up names none.
CompileRequest compileSettings(const Setup& setup, const Variables& variables, const fs::path& folder,
                               FieldReport& report);

} // namespace kpad
