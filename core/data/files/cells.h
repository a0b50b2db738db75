#pragma once

#include "core/data/number.h"

#include <optional>
#include <string_view>
#include <vector>

// The text of a table, as spreadsheets save it.

namespace kpad::files {

struct Row {
    std::size_t line = 0;
    std::vector<std::string_view> cells; ///< Trimmed, and without their quotes.
};

struct Cells {
    std::vector<Row> rows; ///< None is blank. Only in a table of one column may one end in an empty cell.
    char separator = ',';  ///< A space stands for any run of white space.
};

/// The cells refer to the text.
Cells splitCells(std::string_view text);
Cells splitCells(std::string_view text, char separator);

/// Takes `point` for the decimal mark, and the other of point and comma for a mark between thousands.
std::optional<Number> parseCell(std::string_view cell, char point);

} // namespace kpad::files
