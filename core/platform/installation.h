#pragma once

#include "core/platform/files.h"

// Where Kernelpad's own files are.
namespace kpad {

/// The folder above the one that holds kpad: /usr, an unpacked archive, or a build folder.
fs::path installationPrefix();
/// The checkout that this program was built in; empty once it is installed.
fs::path checkoutFolder();
/// Kernelpad's folder under XDG_DATA_HOME or ~/.local/share; empty if there is neither.
fs::path userDataFolder();

/// For the library, which lives in somebody else's program. From now on executablePath() gives `program`, a path from
/// the library's own folder, so that workers are started from the same installation.
void adoptProgram(const fs::path& program);
/// Empty unless there is one.
fs::path adoptedProgram();

} // namespace kpad
