#pragma once

#include "core/config/guess.h"
#include "core/platform/files.h"

namespace kpad {

/// The entry among the guessed fields that says that a buffer has just been given a file.
std::string newFileMark(const std::string& buffer);

/// Fits each such buffer to its file: the vars in its shape take the file's extents.
/// Returns a note for each var that changed.
std::vector<std::string> adoptFiles(Config& config, const Program& program, const fs::path& folder,
                                    GuessedFields& guessed);

} // namespace kpad
