#pragma once

#include "app/gui/document/workspace.h"

namespace kpad::gui {

// Both work off the UI thread, and say how it went through the workspace's problemOccurred.

/// Unpacks a fresh copy into the user's data folder, and opens it.
void openHandout(Workspace* workspace, const fs::path& file);
/// Packs the kernel's files as they are on disk.
void saveHandout(Workspace* workspace, const ProjectPaths& paths, const fs::path& file);

} // namespace kpad::gui
