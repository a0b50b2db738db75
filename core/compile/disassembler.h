#pragma once

#include "core/compile/program.h"

namespace kpad {

/// The SASS of a program's cubin, from nvdisasm. Throws an error that says how to get nvdisasm if there is none.
std::string disassemble(const Program& program);

} // namespace kpad
