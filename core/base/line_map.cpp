#include "core/base/line_map.h"

#include "core/base/text.h"

#include <algorithm>

namespace kpad {

LineMap::LineMap(std::string_view before, std::string_view after) {
    if (before == after)
        return;
    const auto oldLines = split(before, '\n');
    const auto newLines = split(after, '\n');
    const auto start = std::ranges::mismatch(oldLines, newLines);
    const auto end = std::mismatch(oldLines.rbegin(), std::make_reverse_iterator(start.in1), newLines.rbegin(),
                                   std::make_reverse_iterator(start.in2));
    m_sameAtStart = static_cast<int>(start.in1 - oldLines.begin());
    m_lastChanged = static_cast<int>(oldLines.rend() - end.first);
    m_growth = static_cast<int>(std::ssize(newLines) - std::ssize(oldLines));
    if (m_growth == 0) // Lines that were edited where they stand are still the same lines.
        m_lastChanged = m_sameAtStart;
}

} // namespace kpad
