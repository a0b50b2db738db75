#include "core/data/files/cells.h"

#include "core/support/basics.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <charconv>

namespace kpad::files {
namespace {

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
}

/// Takes out the marks between groups of three digits. False if there is one anywhere else.
bool removeGrouping(std::string& text, char point) {
    const std::string marks{point == '.' ? ',' : '.', ' ', '\''};
    const std::size_t start = text.starts_with('-') ? 1 : 0;
    std::size_t end = std::min(text.find_first_of(std::string{point, 'e', 'E'}), text.size());
    if (text.find_first_of(marks) == std::string::npos)
        return true;
    for (; end > start + 4 && contains(marks, text[end - 4]); end -= 4)
        text.erase(end - 4, 1);
    return end <= start + 3 && text[start] != '0' && text.find_first_of(marks) == std::string::npos;
}

template <class T>
std::optional<T> parseWhole(const std::string& text) {
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// A title may hold any character, so the last lines decide.
char separatorOf(std::string_view text) {
    constexpr std::size_t kTail = 4096;
    const std::string_view filled = trim(text);
    const std::string_view last = filled.substr(filled.find_last_of("\r\n") + 1).substr(0, kTail);
    std::string unquoted;
    bool isQuoted = false;
    for (const char c : last)
        if (isQuoted = isQuoted != (c == '"'); !isQuoted)
            unquoted += c;
    for (const char separator : {'\t', ';'})
        if (contains(unquoted, separator))
            return separator;
    const auto words = splitWords(unquoted);
    const bool hasLoneCommas = std::ranges::any_of(
        words, [](const std::string& word) { return word.starts_with(',') || word.ends_with(','); });
    return words.size() > 1 && !hasLoneCommas &&
                   std::ranges::all_of(
                       words, [](const std::string& word) { return parseCell(word, '.') || parseCell(word, ','); })
               ? ' '
               : ',';
}

std::string_view takeCell(std::string_view text, std::size_t& at, char separator, std::size_t& line) {
    at = std::min(text.find_first_not_of(separator == '\t' ? " " : " \t", at), text.size());
    const std::size_t start = at;
    if (at < text.size() && text[at] == '"') {
        do {
            at = text.find('"', at + 1);
            if (at++ == std::string_view::npos)
                throw badInput("the quotation that opens on line {} never ends.", line);
        } while (at < text.size() && text[at] == '"');
        line += static_cast<std::size_t>(std::ranges::count(text.substr(start, at - start), '\n'));
    }
    at = std::min(text.find_first_of(std::string{separator, '\n', '\r', separator == ' ' ? '\t' : separator}, at),
                  text.size());
    const std::string_view cell = trim(text.substr(start, at - start));
    return cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"') ? trim(cell.substr(1, cell.size() - 2))
                                                                            : cell;
}

} // namespace

Cells splitCells(std::string_view text) {
    constexpr std::string_view kHint = "sep=";
    return splitCells(text,
                      text.starts_with(kHint) && text.size() > kHint.size() ? text[kHint.size()] : separatorOf(text));
}

Cells splitCells(std::string_view text, char separator) {
    Cells cells{.separator = separator};
    std::size_t line = 1;
    for (std::size_t at = 0; at < text.size(); ++line) {
        Row row{line};
        const std::size_t start = at;
        for (bool goesOn = true; goesOn; ++at) {
            row.cells.push_back(takeCell(text, at, separator, line));
            goesOn = at < text.size() && text[at] != '\n' && text[at] != '\r';
        }
        // This is how pandas writes a missing value in a table of one column.
        const bool isMissingValue = trim(text.substr(start, at - start)) == R"("")";
        while (!isMissingValue && !row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        if (!row.cells.empty())
            cells.rows.push_back(std::move(row));
    }
    if (std::ranges::any_of(cells.rows, [](const Row& row) { return row.cells.size() > 1; }))
        std::erase_if(cells.rows, [](const Row& row) { return row.cells.back().empty(); });
    return cells;
}

std::optional<Number> parseCell(std::string_view cell, char point) {
    std::string text = lowerCase(cell.substr(cell.starts_with('+') ? 1 : 0));
    if (text == "true" || text == "false")
        return Number::ofSigned(text == "true" ? 1 : 0);
    for (const auto& [from, to] : {std::pair("\u2212", "-"), {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}})
        replaceAll(text, from, to);
    if (text.empty() || !removeGrouping(text, point))
        return std::nullopt;
    std::ranges::replace(text, point, '.');
    if (const auto whole = parseWhole<std::int64_t>(text); whole && text != "-0")
        return Number::ofSigned(*whole);
    if (const auto large = parseWhole<std::uint64_t>(text))
        return Number::ofUnsigned(*large);
    const auto real = parseWhole<double>(text);
    return real ? std::optional(Number::ofReal(*real)) : std::nullopt;
}

} // namespace kpad::files
