#pragma once

#include "core/device/executor.h"

namespace kpad::measure {

struct Method {
    bool isHot = false; ///< Otherwise L2 is flushed before each sample.
    bool isThorough = false;
    bool tracesKernels = true; ///< Asks CUPTI too, which leaves the process slower.
};

struct Samples {
    std::vector<double> milliseconds;   ///< Of all the launches of a run.
    std::vector<double> launchMs;       ///< The median of each launch, summed over a loop's steps.
    std::vector<std::size_t> throttled; ///< The samples before which the clock was slow.
    double clockMhz = 0;                ///< The median; zero on the CPU engine.
    std::optional<double> kernelMs;     ///< The median of the kernels' own times, from CUPTI.
    std::size_t warmUps = 0;
    std::string whyStopped;
};

/// Times one run, or two in turns. Each executor must have run once. `onSample` gets the share of the cap that is used.
std::vector<Samples> takeSamples(std::span<Executor* const> sides, const Method& method,
                                 const std::function<void(double)>& onSample);

} // namespace kpad::measure
