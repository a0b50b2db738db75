#pragma once

#include "core/trace/events.h"
#include "core/trace/shim_settings.h"

#include <functional>
#include <stop_token>

namespace kpad {

struct ProgramRequest {
    std::vector<std::string> command;
    ShimSettings shim;
    bool printsToErrors = false; ///< So that standard output is left for a report.
};

/// How a program ended, and the sum of its events.
struct ProgramResult {
    int programExitCode = 0; ///< 128 and the signal's number, if one ended it.
    std::string signalName;
    bool wasStopped = false;
    bool usedShim = false;
    bool wentUnseen = false;  ///< It was to be checked or captured, and never used the shim.
    bool hasLaunched = false; ///< Known only if launches were traced or checked.
    bool hasMoreToCapture = false;
    std::vector<trace::KernelFinding> findings; ///< With repeats folded.
    std::vector<std::string> captures;          ///< Their launch files.
    std::vector<std::string> notes;

    Status status() const {
        return wasStopped                                  ? Status::Fault
               : programExitCode != 0 || !findings.empty() ? Status::Failed
               : wentUnseen                                ? Status::Unavailable
                                                           : Status::Ok;
    }
    /// The program's own, unless that hides a failure.
    int exitCode() const { return programExitCode != 0 ? programExitCode : static_cast<int>(status()); }
};

/// One run of a program, with the shim first on its library path.
class ProgramSession {
public:
    /// Throws if the request cannot be met.
    explicit ProgramSession(ProgramRequest request);

    /// Waits for the end, and passes on each event as it comes, on this thread; `onEvent` must not throw. A stop kills
    /// the program's process group. With no way to stop it, the program shares this process's terminal and signals.
    ProgramResult run(const std::stop_token& stop = {}, const std::function<void(const trace::Event&)>& onEvent = {});

private:
    ProgramRequest m_request;
};

} // namespace kpad
