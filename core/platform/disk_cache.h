#pragma once

#include "core/platform/files.h"

#include <optional>

namespace kpad {

/// Values that can be made again, in a folder that several processes may share. Those unused for longest go first.
/// Nothing here fails: what cannot be read or written is a miss.
class DiskCache {
public:
    DiskCache(fs::path folder, std::uint64_t maxBytes) : m_folder(std::move(folder)), m_maxBytes(maxBytes) {}

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view value) const;

private:
    fs::path fileFor(std::string_view key) const;
    void trim() const;

    fs::path m_folder;
    std::uint64_t m_maxBytes;
};

/// Kernelpad's folder under XDG_CACHE_HOME or ~/.cache; empty if there is neither.
fs::path cacheFolder();

} // namespace kpad
