#pragma once

#include "core/platform/channel.h"

#include <string>
#include <vector>

namespace kpad::worker {

/// What a `kpad worker` process is for.
enum class Role : std::uint8_t {
    Supervisor, ///< Owns the buffers, answers questions about them, and runs kernels through a runner.
    Runner,     ///< Holds the device. It is killed to stop a kernel, and ends after a fault.
    Compiler,   ///< Holds NVRTC, which cannot be cancelled either.
    Analysis,   ///< Runs the CPU engine under an observer: a check, a profile or a stepper.
};

/// The command line for a worker, with the kpad that lies beside this program, or else the one on PATH.
std::vector<std::string> workerCommand(Role role);
Role parseRole(std::string_view name);

/// Serves requests on standard input and output until the other side goes.
void serve(Role role);

void serveAsSupervisor(Channel& channel);
void serveAsRunner(Channel& channel);
void serveAsCompiler(Channel& channel);
void serveAnalyses(Channel& channel);

} // namespace kpad::worker
