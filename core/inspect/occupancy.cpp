#include "core/inspect/occupancy.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <cuda_occupancy.h>

namespace kpad::inspect {
namespace {

constexpr std::uint64_t kWarpSize = 32;
constexpr std::uint64_t kSharedWithoutOptIn = 48 << 10;

cudaOccDeviceProp propertiesOf(const DeviceLimits& limits) {
    cudaOccDeviceProp device;
    device.computeMajor = limits.architecture / 10;
    device.computeMinor = limits.architecture % 10;
    device.maxThreadsPerBlock = static_cast<int>(limits.threadsPerBlock);
    device.maxThreadsPerMultiprocessor = static_cast<int>(limits.threadsPerMultiprocessor);
    device.regsPerBlock = static_cast<int>(limits.registersPerBlock);
    device.regsPerMultiprocessor = 64 << 10;
    device.warpSize = kWarpSize;
    device.sharedMemPerBlock = kSharedWithoutOptIn;
    device.sharedMemPerMultiprocessor = limits.sharedBytesPerMultiprocessor;
    device.numSms = 1;
    device.sharedMemPerBlockOptin = limits.sharedBytesPerBlock;
    device.reservedSharedMemPerBlock = limits.architecture >= 80 ? 1024 : 0;
    return device;
}

} // namespace

std::string Occupancy::text() const {
    if (blocks == 0)
        return fmt::format("0%: no block fits, for its {}", join(limitedBy, " and "));
    return fmt::format("{:.3g}%: {} and {} of {} warps on a multiprocessor{}", 100 * share(), countOf(blocks, "block"),
                       warps, mostWarps, limitedBy.empty() ? "" : ", limited by " + join(limitedBy, " and "));
}

Occupancy occupancyOf(const Kernel& kernel, const DeviceLimits& limits, std::uint64_t blockThreads,
                      std::uint64_t dynamicSharedBytes) {
    if (kernel.registers == 0)
        throw unavailable("The occupancy needs the number of registers, which PTX does not give.");
    const cudaOccDeviceProp device = propertiesOf(limits);
    cudaOccFuncAttributes function;
    function.maxThreadsPerBlock = device.maxThreadsPerBlock;
    function.numRegs = static_cast<int>(kernel.registers);
    function.sharedSizeBytes = kernel.sharedBytes;
    function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    function.maxDynamicSharedSizeBytes =
        limits.sharedBytesPerBlock - std::min(kernel.sharedBytes, limits.sharedBytesPerBlock);
    function.numBlockBarriers = static_cast<int>(kernel.barriers);
    const cudaOccDeviceState state;
    cudaOccResult result{};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, static_cast<int>(blockThreads),
                                                dynamicSharedBytes) != CUDA_OCC_SUCCESS)
        throw unavailable("NVIDIA's occupancy calculator does not know sm_{}.", limits.architecture);

    Occupancy occupancy{blockThreads, static_cast<std::uint64_t>(result.activeBlocksPerMultiprocessor)};
    occupancy.warps = occupancy.blocks * ceilDiv(blockThreads, kWarpSize);
    occupancy.mostWarps = limits.threadsPerMultiprocessor / kWarpSize;
    for (const auto& [limit, name] : {std::pair(result.blockLimitRegs, "registers"),
                                      {result.blockLimitSharedMem, "shared memory"},
                                      {result.blockLimitWarps, "block size"},
                                      {result.blockLimitBlocks, "block count"},
                                      {result.blockLimitBarriers, "barriers"}})
        if (limit == result.activeBlocksPerMultiprocessor && occupancy.warps < occupancy.mostWarps)
            occupancy.limitedBy.emplace_back(name);
    return occupancy;
}

std::vector<Occupancy> occupancyByBlockSize(const Kernel& kernel, const DeviceLimits& limits,
                                            std::uint64_t dynamicSharedBytes) {
    std::vector<Occupancy> curve;
    const std::uint64_t most =
        kernel.maxThreads != 0 ? std::min(kernel.maxThreads, limits.threadsPerBlock) : limits.threadsPerBlock;
    for (std::uint64_t threads = kWarpSize; threads <= roundUp(most, kWarpSize); threads += kWarpSize)
        curve.push_back(occupancyOf(kernel, limits, threads, dynamicSharedBytes));
    return curve;
}

} // namespace kpad::inspect
