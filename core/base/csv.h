#pragma once

#include <string>
#include <vector>

namespace kpad {

/// One line, with its end. A cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csvRow(const std::vector<std::string>& cells);

} // namespace kpad
