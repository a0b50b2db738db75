#pragma once

#include "core/platform/files.h"

#include <cstdint>
#include <string>
#include <vector>

namespace kpad {

/// Empty when the variable is not set.
std::string environmentVariable(const char* name);
fs::path executablePath();
/// The real location of a program on PATH, or an empty path.
fs::path findProgram(std::string_view name);
bool isFolder(const fs::path& path);
/// The entries of `folder` whose names start with `prefix`, sorted; none if there is no such folder.
std::vector<fs::path> entriesStartingWith(const fs::path& folder, std::string_view prefix);

/// To standard output, with nothing left in a buffer.
void printNow(std::string_view text);

std::uint64_t physicalMemoryBytes();
/// The cores that this process may use.
unsigned availableCores();

/// A shared library, which stays loaded for the life of the process: CUDA's do not survive being unloaded.
class SharedLibrary {
public:
    explicit SharedLibrary(const fs::path& path);

    template <class Function>
    void resolve(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(address(name));
    }

private:
    void* address(const char* name) const;

    fs::path m_path;
    void* m_handle;
};

} // namespace kpad
