#include "core/data/files/cells.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>
#include <cmath>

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
bool parseWhole(std::string_view text, T& value) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
}

std::optional<Number> parsePlain(std::string_view text) {
    if (std::int64_t whole = 0; parseWhole(text, whole) && text != "-0")
        return Number::ofSigned(whole);
    if (std::uint64_t large = 0; parseWhole(text, large))
        return Number::ofUnsigned(large);
    double real = 0;
    if (!parseWhole(text, real))
        return std::nullopt;
    // A double would round 9007199254740993.0.
    const std::size_t point = std::fabs(real) >= 0x1p53 ? text.find_last_not_of('0') : 0;
    return point != 0 && text[point] == '.' ? parsePlain(text.substr(0, point)) : Number::ofReal(real);
}

std::optional<Number> parseWithPoint(std::string text, char point) {
    std::ranges::replace(text, point, '.');
    return parsePlain(text);
}

} // namespace

std::string_view RowScanner::takeCell() {
    const auto isSpace = [](char c) { return c == ' ' || c == '\t'; };
    while (m_at < m_text.size() && isSpace(m_text[m_at]) && (m_text[m_at] != '\t' || m_separator != '\t'))
        ++m_at;
    const std::size_t start = m_at;
    if (m_at < m_text.size() && m_text[m_at] == '"') {
        do {
            m_at = m_text.find('"', m_at + 1);
            if (m_at++ == std::string_view::npos)
                throw badInput("the quotation that opens on line {} never ends.", m_line);
        } while (m_at < m_text.size() && m_text[m_at] == '"');
        m_line += static_cast<std::size_t>(std::ranges::count(m_text.substr(start, m_at - start), '\n'));
    }
    const auto endsCell = [&](char c) { return c == '\n' || (m_separator == ' ' ? isSpace(c) : c == m_separator); };
    while (m_at < m_text.size() && !endsCell(m_text[m_at]))
        ++m_at;
    std::string_view cell(m_text.data() + start, m_at - start);
    while (!cell.empty() && isSpace(cell.back()))
        cell.remove_suffix(1);
    return cell.size() >= 2 && cell.front() == '"' && cell.back() == '"' ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

// A title may hold any character, so the last line decides.
char separatorOf(std::string_view text) {
    constexpr std::string_view kHint = "sep=";
    constexpr std::size_t kTail = 4096;
    if (text.starts_with(kHint) && text.size() > kHint.size())
        return text[kHint.size()];
    const std::string_view filled = trim(text);
    const std::string_view last = filled.substr(filled.rfind('\n') + 1).substr(0, kTail);
    std::string unquoted;
    bool isQuoted = false;
    for (const char c : last)
        if (isQuoted = isQuoted != (c == '"'); !isQuoted)
            unquoted += c;
    for (const char separator : {'\t', ';'})
        if (contains(unquoted, separator))
            return separator;
    auto words = splitWords(unquoted);
    if (last.size() == kTail && words.size() > 2) // The last may be cut.
        words.pop_back();
    const auto standsAlone = [](const std::string& word) {
        return !word.starts_with(',') && !word.ends_with(',') && isNumber(word);
    };
    return words.size() > 1 && std::ranges::all_of(words, standsAlone) ? ' ' : ',';
}

std::optional<Number> parseCell(std::string_view cell, char point) {
    // Nearly every cell is plain, and a table may have many millions.
    if (const auto plain = point == '.'          ? parsePlain(cell)
                           : contains(cell, '.') ? std::nullopt
                                                 : parseWithPoint(std::string(cell), point))
        return plain;
    std::string text = lowerCase(cell.substr(cell.starts_with('+') && !cell.starts_with("+-") ? 1 : 0));
    if (text == "true" || text == "false")
        return Number::ofSigned(text == "true" ? 1 : 0);
    for (const auto& [from, to] : {std::pair("\u2212", "-"), {"\u00a0", " "}, {"\u202f", " "}, {"\u2019", "'"}})
        replaceAll(text, from, to);
    return !text.empty() && removeGrouping(text, point) ? parseWithPoint(std::move(text), point) : std::nullopt;
}

bool isNumber(std::string_view cell) {
    return parseCell(cell, '.') || parseCell(cell, ',');
}

} // namespace kpad::files
