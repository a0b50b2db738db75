#pragma once

#include "core/compile/host/selection.h"

namespace kpad::host {

/// As long as "pow", so that columns stay. The supplied headers define it.
constexpr const char* kStandardPow = "_Pw";

/// NVRTC's pow(float, int) works in single precision, where C++ and nvcc work in double. An overload that is built in
/// cannot be hidden, so the kept calls go to another function. The source's own global overloads are renamed with them.
void redirectPowCalls(const Unit& unit, const std::vector<Declaration>& declarations, Selection& selection);

} // namespace kpad::host
