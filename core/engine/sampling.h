#pragma once

#include "core/data/sampler.h"

namespace kpad::engine {

/// A texture or surface object, and the host memory behind it.
struct BoundSampler {
    Sampler sampler;
    std::byte* host = nullptr;

    bool operator==(const BoundSampler&) const = default;
};

/// The bits of four channels, each an f32 or a 32-bit integer.
using Texel = std::array<std::uint32_t, 4>;

/// Zeros outside the texture.
Texel fetchTexel(const BoundSampler& texture, const std::array<std::int64_t, 3>& index);
/// Applies the texture's coordinate, address and filter modes.
Texel sampleTexture(const BoundSampler& texture, const std::array<float, 3>& coordinates);

} // namespace kpad::engine
