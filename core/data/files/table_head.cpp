#include "core/data/files/table_head.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace kpad::files {
namespace {

constexpr std::size_t kMostKeptCells = 1 << 20;
constexpr std::size_t kMostHeadings = 10'000;

/// In UTF-8, the first bytes C2 and E2 begin signs, dashes and currencies, and the later ones mostly letters.
bool beginsLetter(char c) {
    const auto byte = static_cast<unsigned char>(c);
    return (byte >= 0xc3 && byte != 0xe2) || (isIdentifierCharacter(c) && !isDigit(c) && c != '_');
}

/// A number gone wrong, such as "–1.5", "€5", "12 kWh" or "O.5", or a sign for a missing one.
bool isLikeValue(std::string_view cell) {
    constexpr std::array kMissing{"na", "n/a", "n.a.", "<na>", "null", "none", "nil", "missing", "#n/a", "#nv"};
    if (cell.starts_with('#'))
        return cell.ends_with('!') || cell.ends_with('?') || contains(kMissing, lowerCase(cell));
    const std::string_view::iterator letter = std::ranges::find_if(cell, beginsLetter);
    const bool startsWithWideDigit = cell >= "\uff10" && cell < "\uff1a";
    const bool hasFraction =
        std::ranges::adjacent_find(cell, [](char a, char b) { return a == '.' && isDigit(b); }) != cell.end();
    return !cell.empty() &&
           (letter == cell.end() || std::any_of(cell.begin(), letter, isDigit) || startsWithWideDigit ||
            (hasFraction && std::ranges::count_if(cell, beginsLetter) == 1) || contains(kMissing, lowerCase(cell)));
}

/// Such as "about 1.5".
bool endsInDecimal(std::string_view cell) {
    const std::string_view word = cell.substr(cell.rfind(' ') + 1);
    return contains(word, '.') && isNumber(word);
}

/// A comment, or pandas's header, which leaves the corner empty and may number the columns.
bool isMarkedAsHeading(const KeptRow& row, RowScanner after) {
    const std::string_view corner = row.cells.front();
    if (corner == "#" || corner.starts_with("# "))
        return true;
    const KeptRow next = corner.empty() ? nextFilledRow(after) : KeptRow();
    const auto numbersColumn = [&](std::size_t column) { return row.cells[column] == std::to_string(column - 1); };
    return next.width != 0 && !next.cells.front().empty() && numbersColumn(1) && numbersColumn(row.cells.size() - 1);
}

bool couldBeData(const KeptRow& row, std::size_t dataWidth) {
    const bool repeatsWord = row.width > 1 && std::ranges::count(row.cells, row.cells[0]) == std::ssize(row.cells);
    if (row.width != dataWidth)
        return std::ranges::none_of(row.text, beginsLetter);
    return repeatsWord || std::ranges::any_of(row.cells, isLikeValue) || std::ranges::all_of(row.cells, endsInDecimal);
}

KeptRow firstRowWithNumber(RowScanner scanner) {
    for (std::size_t i = 0; i < kMostHeadings && !scanner.isAtEnd(); ++i)
        if (KeptRow row = nextFilledRow(scanner);
            std::ranges::any_of(row.cells, isNumber) && !isMarkedAsHeading(row, scanner))
            return row;
    throw badInput("it has no row of numbers{}.", scanner.isAtEnd() ? "" : " near its start");
}

} // namespace

KeptRow nextFilledRow(RowScanner& scanner) {
    KeptRow row;
    while (row.width == 0 && !scanner.isAtEnd()) {
        row.cells.clear();
        static_cast<Row&>(row) = scanner.next([&](std::size_t column, std::string_view cell) {
            if (column < kMostKeptCells)
                row.cells.push_back(cell);
        });
    }
    row.cells.resize(std::min(row.cells.size(), row.width));
    return row;
}

void TableHead::promoteFirstRow() {
    header = nextFilledRow(rest);
    RowScanner ahead = rest;
    first = nextFilledRow(ahead);
    if (first.width == 0)
        throw badInput("it has no row of numbers under its header.");
}

TableHead findTableHead(RowScanner scanner) {
    const KeptRow numbers = firstRowWithNumber(scanner);
    TableHead head{.rest = scanner};
    std::size_t firstDataLine = 0; // Words right under a full header may be units, or a row that has gone wrong.
    for (KeptRow row = nextFilledRow(scanner);
         row.line < numbers.line && (row.line != firstDataLine || isMarkedAsHeading(row, scanner));
         row = nextFilledRow(scanner)) {
        if (isMarkedAsHeading(row, scanner) || !couldBeData(row, numbers.width)) {
            head = {.header = row, .rest = scanner};
            const bool isTitle = row.text.starts_with("sep=") || row.cells.front().starts_with('#') ||
                                 (row.width == 1 && contains(row.cells.front(), ' '));
            firstDataLine = row.width == numbers.width && !isTitle ? scanner.line() : 0;
        }
    }
    RowScanner ahead = head.rest;
    head.first = nextFilledRow(ahead);
    return head;
}

} // namespace kpad::files
