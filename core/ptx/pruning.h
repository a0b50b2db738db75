#pragma once

#include <set>
#include <string>
#include <string_view>

namespace kpad::ptx {

/// CUB and its kin declare hundreds of constants that no code names, and which are most of a small kernel's PTX. This
/// leaves an empty line for each such C++ variable that is not `wanted`.
std::string withoutUnusedVariables(std::string_view text, std::set<std::string_view> wanted);

} // namespace kpad::ptx
