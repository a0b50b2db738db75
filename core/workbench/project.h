#pragma once

#include "core/setup/setup.h"
#include "core/support/text_file.h"

namespace kpad {

/// A source file and its launch file, which need not exist.
struct ProjectPaths {
    fs::path source;
    fs::path launchFile;
};

/// From a .cu, a .ptx or a .kpad.toml. The paths are absolute.
ProjectPaths resolveProject(const fs::path& file);

struct Project {
    ProjectPaths paths;
    std::string source;
    Setup setup;
    bool hasLaunchFile = false;
    std::vector<Problem> unknownKeys; ///< Any of them refuses a run.
};

Project readProject(const ProjectPaths& paths);

/// Sets `source` if the launch file's own name does not lead to the source, and clears it if it is then wrong.
void nameSource(Setup& setup, const ProjectPaths& paths);
/// Keeps a set-up's relative paths pointing at the same files when its launch file goes to another folder.
void moveSetup(Setup& setup, const fs::path& from, const fs::path& to);

/// The data files that a set-up names.
std::vector<fs::path> dataFilesOf(const Setup& setup, const fs::path& folder);

} // namespace kpad
