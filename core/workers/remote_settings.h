#pragma once

#include "core/platform/files.h"
#include "core/workers/remote.h"

// The user's remote devices, in a file that kpad and the window share. A file that cannot be read is never replaced.
namespace kpad {

/// devices.json in Kernelpad's folder under XDG_CONFIG_HOME or ~/.config; empty if there is neither.
fs::path remotesFile();

std::vector<Remote> loadRemotes();
/// One from the file, or "ssh:HOST". Throws an error that lists what there is.
Remote findRemote(const std::string& name);
/// Adds it, or replaces the one of its name.
void saveRemote(const Remote& remote);
void removeRemote(const std::string& name);

} // namespace kpad
