#pragma once

#include <map>
#include <string>

namespace kpad::host {

/// A macro that nvcc's host compiler or C library defines, and NVRTC does not.
struct HostMacro {
    std::string value;  ///< For an #if. It is 1 for a macro that is no integer.
    std::string header; ///< "float" if it needs <float.h> or <cfloat>; empty if it is always there.
};

const std::map<std::string, HostMacro, std::less<>>& hostMacroTable();

} // namespace kpad::host
