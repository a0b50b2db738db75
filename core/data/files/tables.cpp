#include "core/data/files/cells.h"
#include "core/data/files/formats.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/support/text_file.h"

namespace kpad::files {
namespace {

constexpr std::uint64_t kMaxTableBytes = 128 << 20;

bool isNumber(std::string_view cell) {
    return parseCell(cell, '.') || parseCell(cell, ',');
}

/// A word, and not a number that has gone wrong or a spreadsheet's sign for a missing one.
bool isLabel(std::string_view cell) {
    const bool isMissing = contains(std::array{"na", "n/a", "null", "none", "-"}, lowerCase(cell)) ||
                           (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?') || cell == "#N/A"));
    const auto isLetter = [](char c) { return (c & 0x80) != 0 || std::isalpha(static_cast<unsigned char>(c)) != 0; };
    const bool isSpoilt = !cell.empty() && isDigit(cell.front()) && std::ranges::count_if(cell, isLetter) < 3;
    return !isMissing && !isSpoilt && !isNumber(cell) && std::ranges::any_of(cell, isLetter);
}

class TableReader {
public:
    TableReader(const DataFile& file, const ArrayWish& wish)
        : m_file(file), m_wish(wish), m_text(decodeText(readFile(file.path, kMaxTableBytes)).text),
          m_cells(splitCells(m_text)) {
        findData();
        if (isOneColumnWithCommas()) {
            m_cells = splitCells(m_text, ';');
            findData();
        }
        findColumns();
    }

    StoredArray read() const {
        const char point = decimalMark();
        std::vector<Number> numbers;
        forEachCell([&](const Row& row, std::size_t column) { numbers.push_back(numberAt(row, column, point)); });
        const bool areWhole =
            std::ranges::none_of(numbers, [](const Number& number) { return number.kind == Number::Kind::Real; });
        ArrayForm form{m_wish.type.value_or(areWhole ? ElementType::I64 : ElementType::F64),
                       {m_data.size(), m_endColumn - m_firstColumn}};
        if (contains(form.shape, 1U))
            form.shape = {numbers.size()};
        return {form, [form, numbers = std::move(numbers)](std::span<std::byte> into) {
                    for (std::size_t i = 0; i < numbers.size(); ++i)
                        storeElement(form.type, &into[i * sizeOf(form.type)], numbers[i]);
                }};
    }

private:
    /// Titles and a header come first. pandas leaves the corner empty, and may number the columns.
    void findData() {
        m_data = m_cells.rows;
        m_header = nullptr;
        const auto isHeading = [&](const Row& row) {
            const bool numbersColumns =
                m_data.size() > 1 && row.cells.front().empty() && m_data[1].cells.front() == "0";
            return numbersColumns || row.cells.front().starts_with("# ") || row.cells.front() == "#" ||
                   (std::ranges::none_of(row.cells, isNumber) && std::ranges::any_of(row.cells, isLabel));
        };
        for (; !m_data.empty() && isHeading(m_data.front()); m_data = m_data.subspan(1))
            m_header = m_data.data();
        if (m_data.empty())
            throw badInput("it has no row of numbers.");
    }

    /// "1,5" alone on each line is two integers to some spreadsheets, and one and a half to others.
    bool isOneColumnWithCommas() const {
        const auto couldBeDecimal = [](const Row& row) {
            const std::string_view whole = row.cells[0];
            const bool touches = row.cells.size() == 2 && whole.data() + whole.size() + 1 == row.cells[1].data();
            return row.cells.size() == 1
                       ? !contains(whole, '.') && !contains(whole, ',')
                       : touches && parseCell(std::string(whole.data(), whole.size() + 1 + row.cells[1].size()), ',') &&
                             !contains(whole, '.') && !contains(row.cells[1], '.');
        };
        const auto isPair = [](const Row& row) { return row.cells.size() == 2; };
        if (m_cells.separator != ',' || (m_header && isPair(*m_header)) ||
            !std::ranges::all_of(m_data, couldBeDecimal) || std::ranges::none_of(m_data, isPair))
            return false;
        if (!m_wish.shape.empty())
            return ArrayForm{.shape = m_wish.shape}.count() == m_data.size();
        if (m_wish.type && !isFloating(*m_wish.type))
            return false;
        throw badInput("a line such as {0} could hold two numbers, or one with a decimal comma. Say which by the "
                       "buffer's shape: [{1}, 2] or [{1}].",
                       fmt::format("{},{}", std::ranges::find_if(m_data, isPair)->cells[0],
                                   std::ranges::find_if(m_data, isPair)->cells[1]),
                       m_data.size());
    }

    void findColumns() {
        m_endColumn = std::ranges::max(m_data, {}, [](const Row& row) { return row.cells.size(); }).cells.size();
        if (!m_file.entry.empty()) {
            if (!m_header)
                throw badInput("it has no header, so no column is called '{}'.", excerpt(m_file.entry));
            const std::vector<std::string> names(m_header->cells.begin(), m_header->cells.end());
            if (std::ranges::count(names, m_file.entry) > 1)
                throw badInput("several of its columns are called '{}'.", excerpt(m_file.entry));
            m_firstColumn =
                static_cast<std::size_t>(std::ranges::find(names, chooseEntry(names, m_file, {})) - names.begin());
            m_endColumn = m_firstColumn + 1;
            return;
        }
        // Columns that are empty from top to bottom are a margin, and one under an empty corner labels the rows.
        while (std::ranges::all_of(m_data, [&](const Row& row) { return row.cells[m_firstColumn].empty(); }))
            ++m_firstColumn;
        if (m_header && m_firstColumn == 0 && m_header->cells.size() == m_endColumn && m_header->cells[0].empty())
            ++m_firstColumn;
        if (m_header && m_header->cells.size() > m_endColumn && m_endColumn - m_firstColumn > 1 &&
            m_cells.separator != ' ')
            throw badInput("its header names {} columns, and its rows have {}.", m_header->cells.size(), m_endColumn);
    }

    template <class Visit>
    void forEachCell(const Visit& visit) const {
        for (const Row& row : m_data) {
            if (row.cells.size() < m_endColumn)
                throw badInput("line {} has {}, and {} are needed.", row.line, countOf(row.cells.size(), "value"),
                               m_endColumn);
            for (std::size_t column = m_firstColumn; column < m_endColumn; ++column)
                visit(row, column);
        }
    }

    /// A file has one decimal mark, so a cell that can be read only one way settles it for those like "1,250".
    char decimalMark() const {
        std::string_view doubtful;
        char mark = 0;
        forEachCell([&](const Row& row, std::size_t column) {
            const std::string_view cell = row.cells[column];
            if (mark != 0 || cell.find_first_of(".,") == std::string_view::npos)
                return;
            const bool takesPoint = parseCell(cell, '.').has_value();
            if (takesPoint != parseCell(cell, ',').has_value())
                mark = takesPoint ? '.' : ',';
            else if (takesPoint && contains(cell, ','))
                doubtful = cell;
        });
        if (mark == 0 && !doubtful.empty() && m_cells.separator != ';')
            throw badInput("the comma in {} could mark decimals or thousands. Save it without marks between thousands, "
                           "or with semicolons between cells.",
                           doubtful);
        return mark != 0 ? mark : doubtful.empty() ? '.' : ',';
    }

    Number numberAt(const Row& row, std::size_t column, char point) const {
        const std::string_view cell = row.cells[column];
        const auto number = parseCell(cell, point);
        const auto place = [&] { return fmt::format("line {}, column {}", row.line, column + 1); };
        if (!number && cell.empty())
            throw badInput("{} is empty. Write a number there, or nan.", place());
        if (!number)
            throw badInput("{} holds '{}', which is {}.{}", place(), excerpt(cell),
                           isNumber(cell) ? "written with another decimal mark than those before it" : "no number",
                           m_header && m_header->cells.size() > 1 && m_file.entry.empty() && isLabel(cell)
                               ? fmt::format(" To take one column, name it after a colon, as in {}:{}.",
                                             m_file.path.filename().string(), excerpt(m_header->cells.back()))
                               : "");
        if (m_wish.type && !fits(*m_wish.type, *number))
            throw badInput("{} holds {}, which does not fit in {}.", place(), excerpt(cell),
                           traitsOf(*m_wish.type).name);
        return *number;
    }

    const DataFile& m_file;
    const ArrayWish& m_wish;
    std::string m_text;
    Cells m_cells;
    const Row* m_header = nullptr;
    std::span<const Row> m_data;
    std::size_t m_firstColumn = 0;
    std::size_t m_endColumn = 0;
};

} // namespace

StoredArray openTable(const DataFile& file, const ArrayWish& wish) {
    return TableReader(file, wish).read();
}

void writeTable(const fs::path& path, const NamedArray& array) {
    const char separator = lowerCase(path.extension().string()) == ".csv" ? ',' : '\t';
    const std::uint64_t columns = array.form.shape.size() < 2 ? 1 : array.form.shape.back();
    const ArrayView values{array.form.type, array.elements};
    std::string text;
    for (std::uint64_t i = 0; i < values.count(); ++i) {
        const std::string cell = formatElement(values.type, values.at(i));
        // Two bare integers with a comma between them could be read as one decimal.
        const bool needsPoint =
            isFloating(values.type) && columns == 2 && cell.find_first_of(".en") == std::string::npos;
        text.append(cell).append(needsPoint ? ".0" : "").push_back((i + 1) % columns == 0 ? '\n' : separator);
    }
    writeFileAtomically(path, text);
}

} // namespace kpad::files
