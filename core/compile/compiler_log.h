#pragma once

#include "core/program/program.h"

namespace kpad {

/// The line of a diagnostic that is about the end of the source.
constexpr int kEndOfSource = -1;

/// The errors, warnings and notes in NVRTC's log. `sourcePath` is the file that was compiled.
std::vector<Diagnostic> parseDiagnostics(std::string_view log, const std::string& sourcePath);

/// Fills in each kernel's registers and memory from what ptxas -v wrote in the log.
void readResourceUse(std::string_view log, std::vector<Kernel>& kernels);

} // namespace kpad
