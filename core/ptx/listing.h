#pragma once

#include <string>
#include <string_view>

namespace kpad::ptx {

/// The PTX without its comment lines, line directives and debug sections. No instruction or declaration is dropped.
std::string withoutDebugLines(std::string_view text);

} // namespace kpad::ptx
