#include "core/platform/host.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/installation.h"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace kpad {

std::string environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

fs::path executablePath() {
    const fs::path adopted = adoptedProgram();
    return adopted.empty() ? fs::read_symlink("/proc/self/exe") : adopted;
}

fs::path findProgram(std::string_view name) {
    const std::string folders = environmentVariable("PATH");
    for (const std::string_view folder : split(folders, ':'))
        if (const fs::path candidate = fs::path(folder) / name; !folder.empty() && isFile(candidate))
            return fs::canonical(candidate);
    return {};
}

bool isFolder(const fs::path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

std::vector<fs::path> entriesStartingWith(const fs::path& folder, std::string_view prefix) {
    std::vector<fs::path> entries;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder, ignored))
        if (entry.path().filename().string().starts_with(prefix))
            entries.push_back(entry.path());
    std::ranges::sort(entries);
    return entries;
}

void printNow(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

std::uint64_t physicalMemoryBytes() {
    return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

unsigned availableCores() {
    cpu_set_t cores;
    return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

SharedLibrary::SharedLibrary(const fs::path& path)
    : m_path(path), m_handle(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!m_handle)
        throw unavailable("Could not load {}.", ::dlerror());
}

void* SharedLibrary::address(const char* name) const {
    void* found = ::dlsym(m_handle, name);
    if (!found)
        throw unavailable("{} is too old: it has no {}.", m_path.string(), name);
    return found;
}

} // namespace kpad
