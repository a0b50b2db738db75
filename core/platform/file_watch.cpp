#include "core/platform/file_watch.h"

#include <utility>

namespace kpad {

void FileWatch::watch(const std::vector<fs::path>& paths) {
    std::map<fs::path, FileStamp> stamps;
    for (const fs::path& path : paths) {
        const auto known = m_stamps.find(path);
        stamps[path] = known != m_stamps.end() ? known->second : stampOf(path);
    }
    m_stamps = std::move(stamps);
}

void FileWatch::acknowledge(const fs::path& path) {
    m_stamps[path] = stampOf(path);
}

std::vector<fs::path> FileWatch::takeChanges() {
    std::vector<fs::path> changed;
    for (auto& [path, stamp] : m_stamps) {
        const FileStamp now = stampOf(path);
        if (now != 0 && std::exchange(stamp, now) != now)
            changed.push_back(path);
    }
    return changed;
}

} // namespace kpad
