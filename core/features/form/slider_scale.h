#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kpad {

/// The values that a slider offers in place of a number.
class SliderScale {
public:
    /// From zero to a round number at least twice the value. Nothing unless the text is a plain decimal number.
    static std::optional<SliderScale> around(std::string_view text, bool isWhole);

    int steps() const { return m_steps; }
    /// Nothing if the text is no number on the scale.
    std::optional<int> positionOf(std::string_view text) const;
    std::string textAt(int position) const;

private:
    double m_low = 0;
    double m_step = 1;
    int m_steps = 0;
    bool m_isWhole = false;
};

} // namespace kpad
