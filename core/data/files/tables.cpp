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

bool isMissing(std::string_view cell) {
    return contains(std::array{"na", "n/a", "null", "none", "#n/a", "#nv"}, lowerCase(cell)) ||
           (cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')));
}

/// Such as "12 kWh", "€5" or "about 1.5". It could be a title too, but not under a header.
bool isLikeValue(std::string_view cell) {
    const auto* first =
        std::ranges::find_if(cell, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; });
    const std::string_view lastWord = cell.substr(cell.rfind(' ') + 1);
    const bool startsWithWideDigit = cell >= "\uff10" && cell < "\uff1a";
    return isMissing(cell) || startsWithWideDigit || (contains(lastWord, '.') && isNumber(lastWord)) ||
           (first != cell.end() && isDigit(*first) && !cell.starts_with('#') && !cell.starts_with('['));
}

/// A word, and not a number that has gone wrong or a spreadsheet's sign for a missing one.
bool isLabel(std::string_view cell) {
    const auto isLetter = [](char c) { return (c & 0x80) != 0 || std::isalpha(static_cast<unsigned char>(c)) != 0; };
    const bool isSpoilt = !cell.empty() && isDigit(cell.front()) && std::ranges::count_if(cell, isLetter) < 3;
    return !isMissing(cell) && !isSpoilt && !isNumber(cell) && std::ranges::any_of(cell, isLetter);
}

class TableReader {
public:
    TableReader(const DataFile& file, const ArrayWish& wish)
        : m_file(file), m_wish(wish), m_text(decodeText(readFile(file.path, kMaxTableBytes)).text),
          m_cells(splitCells(m_text)) {
        findData();
        if (isOneColumnWithCommas() || isOneColumnWithSpaces()) {
            m_cells = splitCells(m_text, ';');
            findData();
        }
        skipColumnNumbers();
        findColumns();
    }

    StoredArray read() const {
        const char point = decimalMark();
        if (!m_wish.records.fields.empty())
            return readRecords(point);
        std::vector<Number> numbers;
        forEachCell(
            [&](const Row& row, std::size_t column) { numbers.push_back(numberAt(row, column, point, m_wish.type)); });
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
    /// A header that has every field's name may have them in any order.
    StoredArray readRecords(char point) const {
        const auto& [size, fields] = m_wish.records;
        const bool areNamed =
            std::ranges::all_of(fields, [this](const RecordField& each) { return contains(m_names, each.name); });
        if (!areNamed && m_endColumn - m_firstColumn != fields.size())
            throw badInput("it has {}, and the struct needs one for each of {}.",
                           countOf(m_endColumn - m_firstColumn, "column"), join(namesOf(fields), ", "));
        const ArrayForm form{ElementType::U8,
                             m_wish.shape.empty() ? Shape{m_data.size(), size} : Shape{m_data.size() * size}};
        form.checkLimits();
        Bytes structs(form.bytes());
        for (std::size_t i = 0; i < fields.size(); ++i) {
            const std::size_t column = areNamed ? columnCalled(fields[i].name) : m_firstColumn + i;
            if (column >= m_endColumn)
                throw badInput("its column {} is empty.", fields[i].name);
            for (std::size_t row = 0; row < m_data.size(); ++row)
                storeElement(fields[i].type, &structs[row * size + fields[i].offset],
                             numberAt(m_data[row], column, point, fields[i].type));
        }
        return {form, [structs = std::move(structs)](std::span<std::byte> into) {
                    std::ranges::copy(structs, into.begin());
                }};
    }

    std::size_t columnCalled(const std::string& name) const {
        if (std::ranges::count(m_names, name) > 1)
            throw badInput("several of its columns are called '{}'.", excerpt(name));
        return static_cast<std::size_t>(std::ranges::find(m_names, name) - m_names.begin());
    }

    /// A heading with a blank line under it may be a title.
    bool headerTouches(const Row& row) const { return m_header && row.line == m_header->line + 1; }

    /// Titles and a header come first. pandas leaves the corner empty, and may number the columns.
    void findData() {
        m_data = m_cells.rows;
        m_header = nullptr;
        const auto isHeading = [&](const Row& row) {
            if (headerTouches(row) && m_header->cells.size() == row.cells.size() &&
                std::ranges::any_of(row.cells, isLikeValue))
                return false;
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
            const bool touches =
                row.cells.size() == 2 && whole.data() && whole.data() + whole.size() + 1 == row.cells[1].data();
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

    /// "1 250,5" under a header of one word.
    bool isOneColumnWithSpaces() const {
        const auto isOneNumber = [](const Row& row) {
            return isNumber(join({row.cells.begin(), row.cells.end()}, " "));
        };
        return m_cells.separator == ' ' && headerTouches(m_data.front()) && m_header->cells.size() == 1 &&
               std::ranges::all_of(m_data, isOneNumber);
    }

    /// pandas calls unnamed columns 0, 1, 2. Over rows of decimals that may be a header, or may be data.
    void skipColumnNumbers() {
        const auto& first = m_data.front().cells;
        const auto isDecimal = [](std::string_view cell) { return contains(cell, '.'); };
        const auto hasOnlyDecimals = [&](const Row& row) { return std::ranges::all_of(row.cells, isDecimal); };
        for (std::size_t column = 0; column < first.size(); ++column)
            if (first[column] != std::to_string(column))
                return;
        if (m_header || first.size() < 2 || m_data.size() < 2 ||
            !std::ranges::all_of(m_data.subspan(1), hasOnlyDecimals))
            return;
        if (m_wish.shape.empty() && m_file.entry.empty())
            throw badInput("its first row could number the columns, or be data. Say which by the buffer's shape: [{0}, "
                           "{2}] or [{1}, {2}].",
                           m_data.size() - 1, m_data.size(), first.size());
        if (!m_file.entry.empty() || ArrayForm{.shape = m_wish.shape}.count() == (m_data.size() - 1) * first.size()) {
            m_header = m_data.data();
            m_data = m_data.subspan(1);
        }
    }

    /// NumPy puts a # before its header, and R has no name over the column that names the rows.
    void nameColumns() {
        m_names.assign(m_header->cells.begin(), m_header->cells.end());
        const bool isComment = m_names[0] == "#" ? m_cells.separator == ' ' : m_names[0].starts_with("# ");
        if (isComment && m_names[0] == "#")
            m_names.erase(m_names.begin());
        else if (isComment)
            m_names[0].erase(0, 2);
        const auto namesItself = [this](const Row& row) {
            return row.cells.size() == m_endColumn &&
                   (isLabel(row.cells[0]) || row.cells[0] == std::to_string(&row - m_data.data() + 1));
        };
        const bool isHeader =
            !m_file.entry.empty() || (!isComment && m_names.size() > 1 && headerTouches(m_data.front()));
        if (isHeader && m_names.size() + 1 == m_endColumn && m_data.size() > 1 &&
            std::ranges::all_of(m_data, namesItself))
            m_names.insert(m_names.begin(), "");
        const auto wider =
            std::ranges::find_if(m_data, [this](const Row& row) { return row.cells.size() > m_names.size(); });
        if (isHeader && wider != m_data.end())
            throw badInput("line {} has {} values, and its header names {}. Does a value hold the mark between cells?",
                           wider->line, wider->cells.size(), countOf(m_names.size(), "column"));
    }

    void findColumns() {
        m_endColumn = std::ranges::max(m_data, {}, [](const Row& row) { return row.cells.size(); }).cells.size();
        if (m_header)
            nameColumns();
        if (!m_file.entry.empty()) {
            if (!m_header)
                throw badInput("it has no header, so no column is called '{}'.", excerpt(m_file.entry));
            m_firstColumn = columnCalled(chooseEntry(m_names, m_file, {}));
            m_endColumn = m_firstColumn + 1;
            return;
        }
        // Columns that are empty from top to bottom are a margin, and one under an empty corner labels the rows.
        while (m_firstColumn + 1 < m_endColumn &&
               std::ranges::all_of(m_data, [&](const Row& row) { return row.cells[m_firstColumn].empty(); }))
            ++m_firstColumn;
        if (m_firstColumn == 0 && m_names.size() == m_endColumn && m_names[0].empty())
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
            else if (takesPoint && (contains(cell, ',') || m_cells.separator == ';'))
                doubtful = cell;
        });
        if (mark == 0 && !doubtful.empty() && m_cells.separator != ';')
            throw badInput("the comma in {} could mark decimals or thousands. Save it without marks between thousands, "
                           "or with semicolons between cells.",
                           doubtful);
        if (mark == 0 && contains(doubtful, '.'))
            throw badInput("the point in {} could mark decimals or thousands. Save it without marks between thousands, "
                           "or with commas between cells.",
                           doubtful);
        return mark != 0 ? mark : doubtful.empty() ? '.' : ',';
    }

    Number numberAt(const Row& row, std::size_t column, char point, std::optional<ElementType> type) const {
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
        if (type && !fits(*type, *number))
            throw badInput("{} holds {}, which does not fit in {}.", place(), excerpt(cell), traitsOf(*type).name);
        return *number;
    }

    const DataFile& m_file;
    const ArrayWish& m_wish;
    std::string m_text;
    Cells m_cells;
    const Row* m_header = nullptr;
    std::vector<std::string> m_names; ///< By column.
    std::span<const Row> m_data;
    std::size_t m_firstColumn = 0;
    std::size_t m_endColumn = 0;
};

} // namespace

StoredArray openTable(const DataFile& file, const ArrayWish& wish) {
    return TableReader(file, wish).read();
}

} // namespace kpad::files
