#pragma once

#include "core/platform/files.h"

#include <map>
#include <vector>

namespace kpad {

/// Remembers how some files stood, and tells which have changed since.
class FileWatch {
public:
    /// Watches exactly these. A file that was already watched keeps its stamp, so no change is missed.
    void watch(const std::vector<fs::path>& paths);
    /// Takes the file as it stands now for seen; for a write of our own.
    void acknowledge(const fs::path& path);
    /// Reports each change once. A file that has gone is reported when it comes back, as editors save that way.
    std::vector<fs::path> takeChanges();

private:
    std::map<fs::path, FileStamp> m_stamps;
};

} // namespace kpad
