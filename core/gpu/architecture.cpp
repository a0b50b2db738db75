#include "core/gpu/architecture.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace kpad {

Architecture Architecture::parse(std::string_view name) {
    Architecture result{.isVirtual = name.starts_with("compute_")};
    std::string_view digits = result.isVirtual || name.starts_with("sm_") ? name.substr(name.find('_') + 1) : "";
    if (digits.ends_with('a') || digits.ends_with('f')) {
        result.suffix = digits.back();
        digits.remove_suffix(1);
    }
    const auto number = parseCount(digits);
    if (!number || digits.size() > 3)
        throw badInput("'{}' is not an architecture. Write one such as sm_80 or compute_80.", excerpt(name));
    result.number = static_cast<int>(*number);
    return result;
}

bool Architecture::runsOn(int deviceNumber) const {
    if (suffix == "a")
        return deviceNumber == number;
    return deviceNumber >= number && (suffix.empty() || deviceNumber / 10 == number / 10);
}

} // namespace kpad
