#pragma once

#include "core/engine/lanes.h"

#include <string>

namespace kpad::engine {

/// The threads of a block for which a breakpoint's condition holds. Throws if it is no condition.
LaneMask threadsMeeting(const std::string& condition, const BlockShape& shape, const Dim3& block, const Dim3& grid);

} // namespace kpad::engine
