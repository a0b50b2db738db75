#include "core/gpu/occupancy.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <ranges>

namespace kpad {

std::string Occupancy::text() const {
    if (blocks == 0)
        return fmt::format("0%: no block fits, for its {}", join(limitedBy, " and "));
    return fmt::format("{:.3g}%: {} and {} of {} warps on a multiprocessor{}", 100 * share(), countOf(blocks, "block"),
                       warps, mostWarps, limitedBy.empty() ? "" : ", limited by " + join(limitedBy, " and "));
}

Occupancy occupancyOf(const GpuModel& gpu, const BlockResources& block) {
    if (block.registersPerThread == 0)
        throw unavailable("The occupancy needs the number of registers, which PTX does not give.");
    const std::uint64_t blockWarps = ceilDiv(block.threads, GpuModel::kWarpSize);
    Occupancy occupancy{.blockThreads = block.threads, .mostWarps = gpu.threadsPerMultiprocessor / GpuModel::kWarpSize};
    const std::array<std::pair<std::uint64_t, const char*>, 5> limits{
        {{gpu.blocksThatRegistersAllow(block.registersPerThread, block.threads), "registers"},
         {gpu.blocksThatSharedMemoryAllows(block.sharedBytes), "shared memory"},
         {block.threads > gpu.threadsPerBlock ? 0 : occupancy.mostWarps / blockWarps, "block size"},
         {gpu.blocksPerMultiprocessor, "block count"},
         {gpu.blocksThatBarriersAllow(block.barriers), "barriers"}}};
    occupancy.blocks = std::ranges::min(limits | std::views::keys);
    occupancy.warps = occupancy.blocks * blockWarps;
    for (const auto& [blocks, name] : limits)
        if (blocks == occupancy.blocks && occupancy.warps < occupancy.mostWarps)
            occupancy.limitedBy.emplace_back(name);
    return occupancy;
}

std::vector<Occupancy> occupancyByBlockSize(const GpuModel& gpu, BlockResources block) {
    std::vector<Occupancy> curve;
    const std::uint64_t most = roundUp(std::min(block.threads, gpu.threadsPerBlock), GpuModel::kWarpSize);
    for (block.threads = GpuModel::kWarpSize; block.threads <= most; block.threads += GpuModel::kWarpSize)
        curve.push_back(occupancyOf(gpu, block));
    return curve;
}

} // namespace kpad
