#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kpad {

/// The places, in each, of a longest sequence that two have in common. Where they differ in more than a thousand
/// places it may be a little shorter, which keeps the time in proportion to their lengths.
std::vector<std::pair<std::size_t, std::size_t>> commonSequence(std::span<const std::uint64_t> a,
                                                                std::span<const std::uint64_t> b);

} // namespace kpad
