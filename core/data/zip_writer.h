#pragma once

#include "core/platform/files.h"

#include <vector>

namespace kpad {

struct ZipEntry {
    std::string name;
    std::vector<std::span<const std::byte>> parts;
};

/// Writes as writeFileAtomically does.
void writeZip(const fs::path& path, const std::vector<ZipEntry>& entries, bool compresses);

} // namespace kpad
