#pragma once

#include "core/session/kernel_session.h"

namespace kpad {

enum class ExportForm : std::uint8_t { Cuda, Python };

/// Writes a program that repeats a finished run and checks its outputs against that run's. Every file goes directly
/// into `folder`, and none through a link. Unless `replaces`, it throws if one is there. The program's file comes
/// first.
std::vector<fs::path> exportRun(const Result& result, ExportForm form, const fs::path& folder, bool replaces);

} // namespace kpad
