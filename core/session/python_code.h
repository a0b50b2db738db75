#pragma once

#include "core/platform/files.h"

#include <functional>
#include <vector>

namespace kpad {

/// The Python file of "reference.py:function".
fs::path pythonFileOf(const std::string& reference, const fs::path& folder);

/// A Python file with the modules beside it that it may import: each whose name stands anywhere in that code.
struct PythonCode {
    std::vector<fs::path> files;      ///< The file itself comes first.
    std::vector<std::string> modules; ///< As `import` names them.
    std::string content;              ///< Of all the files. This is what a user trusts, wherever it lies.
};

PythonCode readPythonCode(const fs::path& script);

/// May be called on any thread.
using TrustTest = std::function<bool(const PythonCode&)>;

} // namespace kpad
