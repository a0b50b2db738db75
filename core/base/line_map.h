#pragma once

#include <cstddef>
#include <string_view>

namespace kpad {

/// Relates the lines of a text to those of an edited version, before the first change and after the last. Lines count
/// from 1, and 0 stands for one that has no counterpart.
class LineMap {
public:
    LineMap() = default;
    LineMap(std::string_view before, std::string_view after);

    int forward(int line) const { return line <= m_sameAtStart ? line : line > m_lastChanged ? line + m_growth : 0; }
    int back(int line) const {
        return line <= m_sameAtStart ? line : line - m_growth > m_lastChanged ? line - m_growth : 0;
    }

private:
    int m_sameAtStart = 0;
    int m_lastChanged = 0; ///< In the earlier text.
    int m_growth = 0;
};

} // namespace kpad
