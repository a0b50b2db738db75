#pragma once

#include "core/analysis/reports.h"

// What one warp's request costs, as Nsight Compute counts it.
namespace kpad::analysis {

constexpr std::uint64_t kSectorBytes = 32;
constexpr unsigned kBanks = 32;
constexpr std::uint64_t kBankBytes = 4;

/// The lanes that shared memory serves together: a warp, or for wider accesses a half or a quarter of one.
constexpr unsigned lanesPerPhase(unsigned bytes) {
    return kWarpSize / std::max(bytes / 4, 1U);
}

/// `addresses` has one for each of the warp's lanes, and `bytes` is a power of two up to 32.
Traffic globalTraffic(const std::uint64_t* addresses, std::uint32_t lanes, unsigned bytes);
Traffic sharedTraffic(const std::uint64_t* addresses, std::uint32_t lanes, unsigned bytes);

} // namespace kpad::analysis
