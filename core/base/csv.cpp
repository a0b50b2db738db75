#include "core/base/csv.h"

#include "core/base/text.h"

#include <algorithm>
#include <charconv>

namespace kpad {
namespace {

bool isNumber(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() && isDigit(text.back());
}

std::string csvCell(std::string text) {
    if (!isNumber(text) && (trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0))
        text.insert(0, "'");
    // Some spreadsheets split at semicolons and tabs as well.
    if (text.find_first_of(",;\t\"\n\r") == std::string::npos)
        return text;
    const auto parts = split(text, '"');
    return '"' + join({parts.begin(), parts.end()}, "\"\"") + '"';
}

} // namespace

std::string csvRow(const std::vector<std::string>& cells) {
    std::vector<std::string> written(cells.size());
    std::ranges::transform(cells, written.begin(), csvCell);
    return join(written, ",") + '\n';
}

} // namespace kpad
