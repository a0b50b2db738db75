#pragma once

#include <string>

namespace kpad {

struct SourceLine {
    std::string file;
    int line = 0; ///< From 1; 0 if it is not known.

    auto operator<=>(const SourceLine&) const = default;
    /// "saxpy.cu:7"
    std::string text() const { return file.substr(file.rfind('/') + 1) + ':' + std::to_string(line); }
    /// "line 7", with the file if that is not the file of `here`.
    std::string textFrom(const SourceLine& here) const {
        return file == here.file ? "line " + std::to_string(line) : text();
    }
};

} // namespace kpad
