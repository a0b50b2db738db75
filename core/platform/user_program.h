#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

namespace kpad {

/// A program of the user's, which has this process's standard streams.
struct UserProgram {
    std::vector<std::string> command;
    std::map<std::string, std::string> environment; ///< Over this process's own.
    bool printsToErrors = false;

    /// Gives its status as from waitpid, and calls `poll` now and then meanwhile. If `stop` can be requested, the
    /// program gets a process group of its own, which a stop kills. Otherwise it gets this process's signals.
    int run(const std::stop_token& stop, const std::function<void()>& poll) const;
};

} // namespace kpad
