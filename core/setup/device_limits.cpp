#include "core/setup/device_limits.h"

#include "core/setup/cluster_sizes.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace kpad {
namespace {

constexpr std::string_view kAxes = "xyz";

void checkAxes(const Dim3& size, const Dim3& most, std::string_view what, const DeviceLimits& limits) {
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (size[axis] > most[axis])
            throw badInput("The {}'s {} is {}, and {} allows at most {}.", what, kAxes[axis], size[axis], limits.owner,
                           most[axis]);
}

} // namespace

DeviceLimits limitsOfArchitecture(int number, std::uint64_t memoryBytes) {
    // From each architecture on: a multiprocessor's threads and KiB of shared memory, and the KiB that a block may opt
    // in to.
    struct Row {
        int first;
        std::uint64_t threads;
        std::uint64_t sharedKiB;
        std::uint64_t blockKiB;
    };
    constexpr Row kRows[] = {{52, 2048, 96, 48},    {53, 2048, 64, 48},    {61, 2048, 96, 48},   {62, 2048, 64, 48},
                             {70, 2048, 96, 96},    {75, 1024, 64, 64},    {80, 2048, 164, 163}, {86, 1536, 100, 99},
                             {87, 1536, 164, 163},  {88, 1536, 100, 99},   {90, 2048, 228, 227}, {101, 1536, 228, 227},
                             {103, 2048, 228, 227}, {110, 1536, 228, 227}, {120, 1536, 100, 99}};
    DeviceLimits limits{.owner = fmt::format("sm_{}", number), .memoryBytes = memoryBytes, .architecture = number};
    for (const Row& row : kRows) {
        if (number >= row.first) {
            limits.threadsPerMultiprocessor = row.threads;
            limits.sharedBytesPerMultiprocessor = row.sharedKiB << 10;
            limits.sharedBytesPerBlock = row.blockKiB << 10;
        }
    }
    return limits;
}

// Registers are handed to whole warps, in units of 256, from each of a multiprocessor's four quarters.
std::uint64_t threadsThatRegistersAllow(const Kernel& kernel, const DeviceLimits& limits) {
    constexpr std::uint64_t kWarpSize = 32;
    constexpr std::uint64_t kQuarters = 4;
    const std::uint64_t perWarp = roundUp(std::max(kernel.registers, 1U) * kWarpSize, 256);
    return limits.registersPerBlock / kQuarters / perWarp * kQuarters * kWarpSize;
}

void checkBlock(const Dim3& block, const Kernel& kernel, const DeviceLimits& limits) {
    checkAxes(block, limits.block, "block", limits);
    const std::uint64_t threads = volume(block);
    if (threads > limits.threadsPerBlock)
        throw badInput("A block of {} is {} threads, and {} allows at most {}.", formatDimensions(block), threads,
                       limits.owner, limits.threadsPerBlock);
    if (kernel.maxThreads != 0 && threads > kernel.maxThreads)
        throw badInput("The block has {} threads, and the __launch_bounds__ of {} allow at most {}.", threads,
                       kernel.name, kernel.maxThreads);
    if (volume(kernel.requiredBlock) != 0 && block != kernel.requiredBlock)
        throw badInput("{} was compiled for a block of exactly {}.", kernel.name,
                       formatDimensions(kernel.requiredBlock));
    if (const std::uint64_t most = threadsThatRegistersAllow(kernel, limits); threads > most)
        throw badInput("{} uses {} registers a thread, so the {} registers that {} gives a block serve at most {} "
                       "threads, not {}. "
                       "Use a smaller block, or cap the registers with __launch_bounds__({}).",
                       kernel.name, kernel.registers, limits.registersPerBlock, limits.owner, most, threads, threads);
}

void checkGrid(const Dim3& grid, const Kernel& kernel, const DeviceLimits& limits) {
    checkAxes(grid, limits.grid, "grid", limits);
    if (volume(kernel.cluster) > kMaxClusterBlocks)
        throw badInput("The __cluster_dims__ of {} ask for {} blocks in a cluster, and no GPU allows more than {}.",
                       kernel.name, volume(kernel.cluster), kMaxClusterBlocks);
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (grid[axis] % kernel.cluster[axis] != 0)
            throw badInput("The grid's {} is {}, which is no multiple of the cluster's {}.", kAxes[axis], grid[axis],
                           kernel.cluster[axis]);
}

void checkSharedMemory(std::uint64_t dynamicBytes, const Kernel& kernel, const DeviceLimits& limits) {
    if (kernel.sharedBytes + dynamicBytes > limits.sharedBytesPerBlock)
        throw badInput(
            "The block needs {} bytes of shared memory ({} static, {} dynamic), and {} allows at most {} ({}).",
            kernel.sharedBytes + dynamicBytes, kernel.sharedBytes, dynamicBytes, limits.owner,
            limits.sharedBytesPerBlock, formatBytes(limits.sharedBytesPerBlock));
}

std::string formatDimensions(const Dim3& size) {
    std::string text = std::to_string(size[0]);
    for (std::size_t axis = 1; axis < (size[2] != 1 ? 3U : size[1] != 1 ? 2U : 1U); ++axis)
        text += fmt::format("×{}", size[axis]);
    return text;
}

} // namespace kpad
