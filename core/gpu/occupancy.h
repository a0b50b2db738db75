#pragma once

#include "core/gpu/gpu_model.h"

namespace kpad {

/// What one block of a launch takes of a multiprocessor.
struct BlockResources {
    std::uint64_t threads = 1;
    std::uint64_t registersPerThread = 0;
    std::uint64_t sharedBytes = 0; ///< Static and dynamic.
    std::uint64_t barriers = 0;
};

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

/// Throws if the registers are unknown.
Occupancy occupancyOf(const GpuModel& gpu, const BlockResources& block);

/// For each whole number of warps up to the block's threads, with the same registers and shared memory.
std::vector<Occupancy> occupancyByBlockSize(const GpuModel& gpu, BlockResources block);

} // namespace kpad
