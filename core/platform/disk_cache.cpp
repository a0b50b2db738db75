#include "core/platform/disk_cache.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/host.h"

#include <algorithm>
#include <fstream>

namespace kpad {
namespace {

/// Keeps the look through the folder, which follows each store, to about a millisecond.
constexpr std::size_t kMaxEntries = 256;

/// A file is not flushed, and two processes may write it at once, so only this shows that it is whole.
std::string headingFor(std::string_view key, std::string_view value) {
    return fmt::format("{:016x}\n{}", stableHash(value), key);
}

} // namespace

fs::path DiskCache::fileFor(std::string_view key) const {
    return m_folder / fmt::format("{:016x}", stableHash(key));
}

std::optional<std::string> DiskCache::find(std::string_view key) const try {
    const fs::path file = fileFor(key);
    if (m_folder.empty() || !isFile(file))
        return std::nullopt;
    const std::string bytes = readFile(file, m_maxBytes);
    std::string value = bytes.substr(std::min(headingFor(key, "").size(), bytes.size()));
    if (!bytes.starts_with(headingFor(key, value)))
        return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return value;
} catch (const Error&) {
    return std::nullopt;
}

void DiskCache::store(std::string_view key, std::string_view value) const {
    if (m_folder.empty() || key.size() + value.size() > m_maxBytes / 2)
        return;
    std::error_code ignored;
    if (fs::create_directories(m_folder, ignored))
        fs::permissions(m_folder, fs::perms::owner_all, ignored);
    std::ofstream(fileFor(key), std::ios::binary) << headingFor(key, value) << value;
    fs::last_write_time(fileFor(key), fs::file_time_type::clock::now(), ignored);
    trim();
}

void DiskCache::trim() const {
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(m_folder, error))
        files.emplace_back(entry.last_write_time(error), entry.path());
    std::ranges::sort(files, std::greater());
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::uint64_t size = fs::file_size(files[i].second, error);
        total += error ? 0 : size;
        if (total > m_maxBytes || i >= kMaxEntries)
            fs::remove(files[i].second, error);
    }
}

fs::path cacheFolder() {
    if (const fs::path chosen = environmentVariable("XDG_CACHE_HOME"); chosen.is_absolute())
        return chosen / "kernelpad";
    const fs::path home = environmentVariable("HOME");
    return home.empty() ? home : home / ".cache/kernelpad";
}

} // namespace kpad
