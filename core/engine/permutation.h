#pragma once

#include "core/engine/host_isa.h"
#include "core/engine/lanes.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace kpad::engine {

#if defined(__x86_64__)
/// A compiler would gather the lanes one at a time, which takes four times as long.
[[KPAD_AVX2_TARGET]] inline void permuteWithAvx2(std::uint32_t* to, const std::uint32_t* from,
                                                 const std::uint32_t* places) {
    constexpr std::size_t kWidth = 8;
    const auto* values = reinterpret_cast<const float*>(from);
    for (std::size_t lane = 0; lane < kWarpSize; lane += kWidth) {
        const __m256i place = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(places + lane));
        const __m256 isOdd = _mm256_castsi256_ps(_mm256_slli_epi32(place, 28));
        const __m256 isUpper = _mm256_castsi256_ps(_mm256_slli_epi32(place, 27));
        const __m256 lower = _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(values), place),
                                              _mm256_permutevar8x32_ps(_mm256_loadu_ps(values + kWidth), place), isOdd);
        const __m256 upper =
            _mm256_blendv_ps(_mm256_permutevar8x32_ps(_mm256_loadu_ps(values + 2 * kWidth), place),
                             _mm256_permutevar8x32_ps(_mm256_loadu_ps(values + 3 * kWidth), place), isOdd);
        _mm256_storeu_ps(reinterpret_cast<float*>(to + lane), _mm256_blendv_ps(lower, upper, isUpper));
    }
}
#endif

/// to[lane] = from[places[lane]], where each place is below 32 and `to` overlaps neither.
inline void permuteWarp([[maybe_unused]] HostIsa isa, std::uint32_t* to, const std::uint32_t* from,
                        const std::uint32_t* places) {
#if defined(__x86_64__)
    if (isa == HostIsa::Avx2) {
        permuteWithAvx2(to, from, places);
        return;
    }
#endif
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
        to[lane] = from[places[lane]];
}

} // namespace kpad::engine
