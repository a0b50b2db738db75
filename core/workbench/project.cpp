#include "core/workbench/project.h"

#include "core/setup/launch_file.h"
#include "core/support/error.h"

namespace kpad {

ProjectPaths resolveProject(const fs::path& file) {
    if (file.empty())
        throw badInput("Name a .cu, .ptx or .kpad.toml file.");
    const fs::path path = fs::absolute(file).lexically_normal();
    if (isLaunchFile(path))
        return {sourceFor(path, readLaunchFile(path)), path};
    if (path.extension() == ".toml")
        throw badInput("{} is not named as a launch file is: NAME{}.", path.filename().string(), kLaunchFileSuffix);
    return {path, launchFileFor(path)};
}

Project readProject(const ProjectPaths& paths) {
    Project project{
        .paths = paths, .source = readTextFile(paths.source).text, .hasLaunchFile = isFile(paths.launchFile)};
    if (project.hasLaunchFile)
        project.setup = readLaunchFile(paths.launchFile, &project.warnings);
    return project;
}

std::vector<fs::path> dataFilesOf(const Setup& setup, const fs::path& folder) {
    std::vector<fs::path> files;
    const auto add = [&](const auto& parts) {
        for (const auto& part : parts)
            if (!part.file.empty())
                files.push_back(folder / part.file);
    };
    add(setup.buffers);
    add(setup.expectations);
    return files;
}

} // namespace kpad
