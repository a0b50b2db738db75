#pragma once

#include "core/compile/toolkit.h"

#include <map>
#include <string>
#include <vector>

namespace kpad {

/// Copies, by name, of those of NVIDIA's headers that behave otherwise under NVRTC than under nvcc on Linux. Chiefly
/// they declare <stdint.h>'s types themselves, with int64_t as long long where it should be long, which picks other
/// overloads and specialisations. `options` has the include paths.
std::map<std::string, std::string> adaptedHeaders(const Toolkit& toolkit, const std::vector<std::string>& options);

} // namespace kpad
