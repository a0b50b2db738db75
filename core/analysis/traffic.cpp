#include "core/analysis/traffic.h"

namespace kpad::analysis {

Traffic globalTraffic(const std::uint64_t* addresses, std::uint32_t lanes, unsigned bytes) {
    std::array<std::uint64_t, kWarpSize> sorted;
    std::size_t count = 0;
    for (const unsigned lane : BitsOf(lanes))
        sorted[count++] = addresses[lane];
    if (const std::span used(sorted.data(), count); !std::ranges::is_sorted(used))
        std::ranges::sort(used);
    std::uint64_t sectors = 1;
    std::uint64_t distinct = 1;
    for (std::size_t i = 1; i < count; ++i) {
        sectors += (sorted[i] ^ sorted[i - 1]) >= kSectorBytes ? 1 : 0;
        distinct += sorted[i] != sorted[i - 1] ? 1 : 0;
    }
    return {1, sectors, std::min(ceilDiv(distinct * bytes, kSectorBytes), sectors)};
}

// A wide access is aligned, so its other words conflict exactly as its first does.
Traffic sharedTraffic(const std::uint64_t* addresses, std::uint32_t lanes, unsigned bytes) {
    Traffic traffic{1};
    const unsigned width = lanesPerPhase(bytes);
    for (unsigned first = 0; first < kWarpSize; first += width) {
        std::array<std::array<std::uint64_t, kWarpSize>, kBanks> words;
        std::array<std::uint8_t, kBanks> counts{};
        for (const unsigned lane : BitsOf(lanes & LaneRange{first, first + width}.lanesIn(0))) {
            const std::uint64_t word = addresses[lane] / kBankBytes;
            const std::size_t bank = word % kBanks;
            if (counts[bank] == 0 || !contains(std::span(words[bank]).first(counts[bank]), word))
                words[bank][counts[bank]++] = word;
        }
        traffic.cost += std::max<unsigned>(std::ranges::max(counts), 1) - 1;
    }
    return traffic;
}

} // namespace kpad::analysis
