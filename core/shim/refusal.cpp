#include "core/shim/refusal.h"

#include "core/shim/settings.h"

#include <cstdio>
#include <fstream>
#include <mutex>
#include <set>

namespace kpad::shim {

void sayOnce(const std::string& message) {
    static std::mutex mutex;
    static auto* const said = new std::set<std::string>; // A program may still call while it exits.
    const std::scoped_lock lock(mutex);
    if (!said->insert(message).second)
        return;
    if (settings().logFile.empty())
        std::fprintf(stderr, "kpad: %s\n", message.c_str());
    else
        std::ofstream(settings().logFile, std::ios::app) << message << '\n';
}

void lack(const std::string& what, CUresult code) {
    sayOnce("The stand-in driver does not support " + what + ".");
    throw ApiError{code};
}

} // namespace kpad::shim
