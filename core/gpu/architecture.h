#pragma once

#include <string>
#include <string_view>

namespace kpad {

/// What the CPU engine, and a compile with no GPU, take when the user names none.
constexpr std::string_view kDefaultArchitecture = "sm_80";

/// A name such as sm_90a or compute_80.
struct Architecture {
    int number = 0;
    std::string suffix;     ///< "a" or "f" ties the code to one GPU or family.
    bool isVirtual = false; ///< compute_NN: the driver makes the machine code.

    /// Throws for anything that is not of that form.
    static Architecture parse(std::string_view name);

    std::string realName() const { return "sm_" + std::to_string(number) + suffix; }
    bool runsOn(int deviceNumber) const;
};

} // namespace kpad
