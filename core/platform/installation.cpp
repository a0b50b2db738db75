#include "core/platform/installation.h"

#include "core/platform/host.h"

#include <dlfcn.h>

namespace kpad {
namespace {

fs::path& adopted() {
    static fs::path program;
    return program;
}

} // namespace

fs::path installationPrefix() {
    return executablePath().parent_path().parent_path();
}

fs::path checkoutFolder() {
    // The folder around an installation may be anybody's, such as /tmp, so no library may be taken from there.
    std::error_code ignored;
    const fs::path prefix = installationPrefix();
    return fs::exists(prefix / "share/kernelpad/examples", ignored) ? fs::path() : prefix.parent_path();
}

fs::path userDataFolder() {
    if (const fs::path chosen = environmentVariable("XDG_DATA_HOME"); chosen.is_absolute())
        return chosen / "kernelpad";
    const fs::path home = environmentVariable("HOME");
    return home.empty() ? home : home / ".local/share/kernelpad";
}

void adoptProgram(const fs::path& program) {
    Dl_info library{};
    std::error_code ignored;
    if (::dladdr(&adopted(), &library) != 0)
        adopted() = (fs::canonical(library.dli_fname, ignored).parent_path() / program).lexically_normal();
}

fs::path adoptedProgram() {
    return adopted();
}

} // namespace kpad
