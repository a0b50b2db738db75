#pragma once

#include "core/device/device.h"

namespace kpad {

struct Timings {
    double uploadMs = 0;
    double downloadMs = 0;
    std::vector<double> launchMs; ///< For each launch of a step, summed over the steps.

    double kernelMs() const;
};

struct Execution {
    Timings timings;
    /// For each buffer, whose output memory holds it after the loop's swaps.
    std::vector<std::size_t> storageOf;
};

struct ExecutionHooks {
    std::function<void()> onLaunchesBegin;
    std::function<void(double)> onProgress;
    std::function<void()> onLaunchesEnd;
};

/// Whether a loop changes the buffer from step to step, so that frames of it are worth keeping.
bool isAnimated(const Plan& plan, std::size_t buffer);
/// The steps after which frames are kept: evenly spaced, and as many as a bounded amount of memory holds.
std::vector<std::uint64_t> frameSteps(const Plan& plan);

/// Runs a plan from its configured inputs. A buffer that has room for frames gets one for each of frameSteps.
Execution execute(Device& device, const DeviceCode& code, const Plan& plan, std::span<const HostBuffer> buffers,
                  unsigned hostThreads, const ExecutionHooks& hooks);

} // namespace kpad
