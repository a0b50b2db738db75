#pragma once

#include "core/config/config.h"
#include "core/platform/files.h"

namespace kpad {

constexpr std::string_view kLaunchFileSuffix = ".kpad.toml";

bool isLaunchFile(const fs::path& path);
/// NAME.kpad.toml for NAME.cu. Here and below, a file that exists may have its ending in any case.
fs::path launchFileFor(const fs::path& source);
/// The source that a launch file names, or the .cu of its own name (the .ptx, if only that exists).
fs::path sourceFor(const fs::path& launchFile, const Config& config);

Config parseLaunchText(std::string_view text, std::vector<Problem>* unknownKeys = nullptr);
/// Errors name the file.
Config readLaunchFile(const fs::path& path, std::vector<Problem>* unknownKeys = nullptr);

/// The text with the fewest edits that make it say `config`. Comments and unknown keys stay.
std::string updatedLaunchText(const std::string& text, const Config& config);
/// Updates the file, or makes it. One that cannot be read is left alone, with an error.
void saveLaunchFile(const fs::path& path, const Config& config);

} // namespace kpad
