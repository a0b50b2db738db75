#pragma once

#include <string>
#include <string_view>

namespace kpad {

/// Stands for template arguments that are too long to demangle.
constexpr const char* kUnreadArguments = "<...>";

/// The C++ declaration of a mangled symbol; any other name is returned as it is.
std::string demangle(const std::string& symbol);
/// The name as it is written in C++: with namespaces and template arguments, without types around it.
std::string plainName(const std::string& symbol);
/// The text with each mangled symbol in it replaced by its plain name.
std::string withReadableNames(std::string_view text);

} // namespace kpad
