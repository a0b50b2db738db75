#pragma once

#include "core/data/number.h"

#include <optional>
#include <string_view>

// The text of a table, as spreadsheets save it.

namespace kpad::files {

struct Row {
    std::size_t line = 0;
    std::string_view text;
    std::size_t cellCount = 0;
    std::size_t width = 0; ///< Up to its last cell that is not empty.
};

/// Walks through a table and keeps nothing, so that a large one costs only its text. A copy is a bookmark.
class RowScanner {
public:
    /// A space as the separator stands for any run of white space. The lines must end in LF.
    RowScanner(std::string_view text, char separator) : m_text(text), m_separator(separator) {}

    bool isAtEnd() const { return m_at >= m_text.size(); }
    std::size_t line() const { return m_line; }

    /// Calls visit(column, cell) for each cell of the next row. A cell is trimmed, and without its quotes.
    template <class Visit>
    Row next(const Visit& visit) {
        Row row{m_line};
        const std::size_t start = m_at;
        for (bool goesOn = true; goesOn; ++m_at) {
            const std::string_view cell = takeCell();
            visit(row.cellCount++, cell);
            row.width = cell.empty() ? row.width : row.cellCount;
            goesOn = m_at < m_text.size() && m_text[m_at] != '\n';
        }
        row.text = m_text.substr(start, m_at - 1 - start);
        ++m_line;
        return row;
    }

private:
    std::string_view takeCell();

    std::string_view m_text;
    char m_separator;
    std::size_t m_at = 0;
    std::size_t m_line = 1;
};

char separatorOf(std::string_view text);

/// Takes `point` for the decimal mark, and the other of point and comma for a mark between thousands.
std::optional<Number> parseCell(std::string_view cell, char point);
/// With either decimal mark.
bool isNumber(std::string_view cell);

} // namespace kpad::files
