#pragma once

#include "core/engine/lanes.h"

#include <string>

namespace kpad::analysis {

using namespace engine;

struct BlockAt {
    Dim3 index;
    Dim3 grid;
    std::uint64_t launch = 0;
    std::uint64_t step = 0;
};

/// The threads of a block for which a breakpoint's condition holds. Throws if it is no condition.
LaneMask threadsMeeting(const std::string& condition, const BlockShape& shape, const BlockAt& block);

} // namespace kpad::analysis
