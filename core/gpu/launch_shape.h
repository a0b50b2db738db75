#pragma once

#include "core/base/basics.h"

namespace kpad {

struct LaunchShape {
    Dim3 grid{1, 1, 1};
    Dim3 block{1, 1, 1};
    std::uint64_t sharedBytes = 0; ///< Dynamic.
    bool cooperative = false;
};

} // namespace kpad
