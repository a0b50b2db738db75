#pragma once

#include <string>

// What nvcc takes and NVRTC does not, in a file's text or in its name.
namespace kpad {

/// The file's text as NVRTC must have it, with every line where it was.
std::string textForNvrtc(const std::string& path, std::string_view text);

/// Whether NVRTC is told another name for the file: ptxas takes no quote in one, and the log no line end.
bool needsAlias(std::string_view path);
/// Puts the real names back in a path or a log.
std::string withoutAliases(std::string text);
/// The same for PTX, where they are written with escapes.
std::string withoutAliasesInPtx(std::string ptx);

} // namespace kpad
