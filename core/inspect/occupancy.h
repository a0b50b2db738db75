#pragma once

#include "core/setup/device_limits.h"

namespace kpad::inspect {

/// How much of a multiprocessor a kernel's blocks can fill.
struct Occupancy {
    std::uint64_t blockThreads = 0;
    std::uint64_t blocks = 0;
    std::uint64_t warps = 0;
    std::uint64_t mostWarps = 1;
    std::vector<std::string> limitedBy; ///< "registers", "shared memory", "block size", "block count" or "barriers".

    double share() const { return static_cast<double>(warps) / static_cast<double>(mostWarps); }
    /// "50%: 4 blocks and 32 of 64 warps on a multiprocessor, limited by registers"
    std::string text() const;
};

/// From NVIDIA's calculator. Throws if that does not know the architecture, or the kernel's registers are unknown.
Occupancy occupancyOf(const Kernel& kernel, const DeviceLimits& limits, std::uint64_t blockThreads,
                      std::uint64_t dynamicSharedBytes);

/// For each whole number of warps in a block, with the same shared memory.
std::vector<Occupancy> occupancyByBlockSize(const Kernel& kernel, const DeviceLimits& limits,
                                            std::uint64_t dynamicSharedBytes);

} // namespace kpad::inspect
