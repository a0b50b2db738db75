#pragma once

#include "core/program/debug_info.h"
#include "core/program/program.h"
#include "core/ptx/module.h"

namespace kpad {

/// Lists the module's kernels and variables in `program`, with PTX's own types and positional names.
void describeModule(const ptx::Module& module, Program& program);

/// Replaces PTX's types with the source's. Returns false if some kernel had to keep PTX's.
bool applyDebugInfo(const DebugInfo& info, Program& program);

} // namespace kpad
