#pragma once

#include "core/compile/host/selection.h"

namespace kpad::host {

/// As long as "pow", so that columns stay. The supplied headers define it.
constexpr const char* kStandardPow = "_Pw";

/// NVRTC's pow(float, int) works in single precision, where C++ and nvcc work in double. An overload that is built in
/// cannot be hidden, so the kept calls go to another function, unless the source has a pow of its own.
void redirectPowCalls(const Unit& unit, Selection& selection);

} // namespace kpad::host
