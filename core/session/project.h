#pragma once

#include "core/config/config.h"
#include "core/platform/text_file.h"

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
    Config config;
    bool hasLaunchFile = false;
    std::vector<Problem> unknownKeys; ///< Any of them refuses a run.
};

Project readProject(const ProjectPaths& paths);

/// Sets `source` if the launch file's own name does not lead to the source, and clears it if it is then wrong.
void nameSource(Config& config, const ProjectPaths& paths);
/// Keeps a set-up's relative paths pointing at the same files when its launch file goes to another folder.
void moveConfig(Config& config, const fs::path& from, const fs::path& to);

/// The data files that a set-up names.
std::vector<fs::path> dataFilesOf(const Config& config, const fs::path& folder);

} // namespace kpad
