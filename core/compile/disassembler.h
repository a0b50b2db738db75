#pragma once

#include "core/program/program.h"

namespace kpad {

/// The SASS of a program, from nvdisasm; for a .ptx source, by way of ptxas. `withLines` adds comments that say where
/// in the source each instruction came from. Throws an error that says how to get a tool that is missing.
std::string disassemble(const Program& program, bool withLines = false);

} // namespace kpad
