#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace kpad::engine {

/// Where a printf in a kernel gets its arguments.
struct PrintfArguments {
    /// The next argument, of 4 or 8 bytes.
    std::function<std::uint64_t(unsigned bytes)> next;
    std::function<std::string(std::uint64_t address)> stringAt;
};

/// Formats as CUDA's printf does. A conversion that it does not know is printed as it stands.
std::string formatDevicePrintf(std::string_view format, const PrintfArguments& arguments);

} // namespace kpad::engine
