#pragma once

#include <cstdint>

namespace kpad {

/// The blocks in a cluster that every GPU with clusters can run. A kernel must opt in to more.
constexpr std::uint64_t kPortableClusterBlocks = 8;
/// The most that any GPU allows, as the H100 and the B200 do.
constexpr std::uint64_t kMaxClusterBlocks = 16;

} // namespace kpad
