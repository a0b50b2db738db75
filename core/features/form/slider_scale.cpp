#include "core/features/form/slider_scale.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fmt/format.h>

namespace kpad {
namespace {

std::optional<double> numberIn(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    const bool isUsable = error == std::errc() && end == text.data() + text.size() && std::abs(value) < 1e15;
    return isUsable && (value == 0 || std::abs(value) > 1e-30) ? std::optional(value) : std::nullopt;
}

} // namespace

std::optional<SliderScale> SliderScale::around(std::string_view text, bool isWhole) {
    constexpr double kSteps = 200;
    const auto value = numberIn(text);
    if (!value)
        return std::nullopt;
    const double least = *value == 0 ? 1 : 2 * std::abs(*value);
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double leading = least / power;
    const double reach = std::max(power * (leading <= 1   ? 1
                                           : leading <= 2 ? 2
                                           : leading <= 4 ? 4
                                                          : 10),
                                  isWhole ? 10.0 : 0.0);
    SliderScale scale;
    scale.m_isWhole = isWhole;
    scale.m_low = *value < 0 || (*value == 0 && !isWhole) ? -reach : 0;
    scale.m_step = std::max(reach / kSteps, isWhole ? 1.0 : 0.0);
    scale.m_steps = static_cast<int>(std::lround((reach - scale.m_low) / scale.m_step));
    return scale;
}

std::optional<int> SliderScale::positionOf(std::string_view text) const {
    const auto value = numberIn(text);
    const double position = value ? std::round((*value - m_low) / m_step) : -1;
    const bool isLost = value && *value != 0 && std::abs(*value) < m_step / 2;
    return position < 0 || position > m_steps || isLost ? std::nullopt : std::optional(static_cast<int>(position));
}

std::string SliderScale::textAt(int position) const {
    const double value = (std::round(m_low / m_step) + position) * m_step;
    const std::string text = m_isWhole ? fmt::format("{:.0f}", value) : fmt::format("{:.6g}", value);
    // A var that was a double must stay one, or a division by it would truncate.
    return m_isWhole || text.find_first_of(".e") != std::string::npos ? text : text + ".0";
}

} // namespace kpad
