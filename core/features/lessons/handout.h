#pragma once

#include "core/features/lessons/file_set.h"
#include "core/session/project.h"

// A kernel with its headers, launch file and data, as one zip archive.
namespace kpad {

constexpr std::string_view kHandoutSuffix = ".kpadz";
constexpr std::uint64_t kHandoutFormat = 1;
constexpr std::uint64_t kMaxHandoutBytes = 512 << 20; ///< Unpacked.

bool isHandout(const fs::path& file);

struct Handout {
    FileSet files;
    std::string opened;             ///< The launch file, or the source if there is none.
    std::vector<std::string> notes; ///< What may have been left out.
    std::vector<fs::path> inputs;   ///< The files that it was gathered from.
};

/// Reads the files as they are on disk, and compiles the source to learn its headers. What the launch file names by an
/// absolute path is moved in beside it.
Handout gatherHandout(const ProjectPaths& paths);
/// Refuses to replace one of its inputs.
void writeHandout(const Handout& handout, const fs::path& file);

/// The files of any zip archive, within the limits of a hand-out.
FileSet readZip(const fs::path& file);
/// Unpacks into a new folder under `parent`, and gives the file to open. It leaves nothing behind if it fails.
/// The folder is marked as a boundary, since only a compile can tell what its sources include.
fs::path unpackHandout(const fs::path& file, const fs::path& parent);

} // namespace kpad
