#include "core/gpu/gpu_model.h"

namespace kpad {
namespace {

constexpr std::uint64_t kNoLimit = UINT64_MAX;

/// From the table of compute capabilities in the CUDA programming guide. A row holds until the next.
struct ArchitectureRow {
    int first;
    std::uint64_t threads; ///< Of a multiprocessor, as are the next two.
    std::uint64_t blocks;
    std::uint64_t sharedKiB;
    std::uint64_t sharedKiBPerBlock;
};

constexpr ArchitectureRow kArchitectures[] = {
    {52, 2048, 32, 96, 48},    {53, 2048, 32, 64, 48},    {61, 2048, 32, 96, 48},    {62, 2048, 32, 64, 48},
    {70, 2048, 32, 96, 96},    {75, 1024, 16, 64, 64},    {80, 2048, 32, 164, 163},  {86, 1536, 16, 100, 99},
    {87, 1536, 16, 164, 163},  {88, 1536, 16, 100, 99},   {89, 1536, 24, 100, 99},   {90, 2048, 32, 228, 227},
    {101, 1536, 24, 228, 227}, {103, 2048, 32, 228, 227}, {110, 1536, 24, 228, 227}, {120, 1536, 24, 100, 99}};

/// Registers are handed to whole warps, in units of 256, from each of a multiprocessor's equal parts.
std::uint64_t warpsThatFit(std::uint64_t registers, std::uint64_t parts, std::uint64_t registersPerThread) {
    const std::uint64_t perWarp = roundUp(std::max<std::uint64_t>(registersPerThread, 1) * GpuModel::kWarpSize, 256);
    return registers / parts / perWarp * parts;
}

} // namespace

GpuModel GpuModel::ofArchitecture(int number, std::uint64_t memoryBytes) {
    GpuModel gpu{.name = "sm_" + std::to_string(number), .architecture = number, .memoryBytes = memoryBytes};
    for (const ArchitectureRow& row : kArchitectures) {
        if (number >= row.first) {
            gpu.threadsPerMultiprocessor = row.threads;
            gpu.blocksPerMultiprocessor = row.blocks;
            gpu.sharedBytesPerMultiprocessor = row.sharedKiB << 10;
            gpu.sharedBytesPerBlock = row.sharedKiBPerBlock << 10;
        }
    }
    return gpu;
}

std::uint64_t GpuModel::threadsThatRegistersAllow(std::uint64_t registersPerThread) const {
    return warpsThatFit(registersPerBlock, 4, registersPerThread) * kWarpSize;
}

std::uint64_t GpuModel::blocksThatRegistersAllow(std::uint64_t registersPerThread, std::uint64_t blockThreads) const {
    if (blockThreads > threadsThatRegistersAllow(registersPerThread))
        return 0;
    const std::uint64_t parts = architecture == 60 ? 2 : 4;
    return warpsThatFit(kRegistersPerMultiprocessor, parts, registersPerThread) / ceilDiv(blockThreads, kWarpSize);
}

std::uint64_t GpuModel::blocksThatSharedMemoryAllows(std::uint64_t sharedBytes) const {
    if (sharedBytes > sharedBytesPerBlock)
        return 0;
    const std::uint64_t taken = roundUp(sharedBytes + reservedSharedBytes(), architecture >= 80 ? 128 : 256);
    return taken == 0 ? kNoLimit : sharedBytesPerMultiprocessor / taken;
}

// Up to sm_89 each block has its own 16. Later ones share two for each block that they can hold, and the small ones
// one.
std::uint64_t GpuModel::blocksThatBarriersAllow(std::uint64_t barriers) const {
    if (architecture < 90 || barriers == 0)
        return kNoLimit;
    return (blocksPerMultiprocessor == 32 ? 2 : 1) * blocksPerMultiprocessor / barriers;
}

} // namespace kpad
