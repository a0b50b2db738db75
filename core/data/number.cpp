#include "core/data/number.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace kpad {

std::uint64_t Number::truncated() const {
    if (kind != Kind::Real)
        return bits;
    const double value = real();
    if (std::isnan(value))
        return 0;
    if (value < 0)
        return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -0x1p63)));
    return value < 0x1p64 ? static_cast<std::uint64_t>(value) : UINT64_MAX;
}

bool Number::isWhole() const {
    return kind != Kind::Real || (std::isfinite(real()) && std::trunc(real()) == real());
}

std::string Number::text() const {
    if (kind == Kind::Signed)
        return std::to_string(static_cast<std::int64_t>(bits));
    if (kind == Kind::Unsigned)
        return std::to_string(bits);
    const std::string digits = fmt::format("{}", real());
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
}

} // namespace kpad
