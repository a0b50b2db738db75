#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/files/formats.h"
#include "core/data/files/table_head.h"
#include "core/platform/text_file.h"

namespace kpad::files {
namespace {

constexpr std::uint64_t kMaxTableBytes = 128 << 20;

/// Reads the text twice: once to check and count the cells, and once to store them.
class TableReader {
public:
    TableReader(DataFile file, ArraySpec spec)
        : m_file(std::move(file)), m_spec(std::move(spec)),
          m_text(decodeText(readFile(m_file.path, kMaxTableBytes)).text), m_separator(separatorOf(m_text)),
          m_head(findTableHead({m_text, m_separator})) {
        if (isOneColumnWithCommas() || isOneColumnWithSpaces()) {
            m_separator = ';';
            m_head = findTableHead({m_text, m_separator});
        }
        if (hasNumbersForHeader())
            m_head.promoteFirstRow();
        nameColumns();
        findColumns();
        m_point = decimalMark();
        m_form = checkedForm();
    }
    TableReader(const TableReader&) = delete;
    TableReader& operator=(const TableReader&) = delete;
    ~TableReader() = default;

    const ArrayForm& form() const { return m_form; }

    void read(std::span<std::byte> into) const {
        const std::size_t size = sizeOf(m_form.type);
        const std::size_t rowBytes = rowElements() * size;
        if (!m_fields.empty())
            std::ranges::fill(into, std::byte{}); // The padding.
        forEachCell([&](const Place& place, std::string_view cell) {
            std::byte* row = &into[place.row * rowBytes];
            if (m_fields.empty())
                store(m_form.type, row + (place.column - m_firstColumn) * size, place, cell);
            else if (const RecordField* field = m_fields[place.column])
                store(field->type, row + field->offset, place, cell);
        });
    }

private:
    struct Place {
        std::uint64_t row = 0; ///< Among those of the data.
        std::size_t line = 0;
        std::size_t column = 0;
    };

    std::uint64_t rowElements() const { return m_fields.empty() ? m_endColumn - m_firstColumn : m_spec.records.size; }

    /// Where a table can be read in two ways, the buffer's shape says which is meant.
    bool shapeAsksFor(std::uint64_t elements) const {
        const std::uint64_t count = ArrayForm{.shape = m_spec.shape}.count();
        return !m_spec.shape.empty() && (count == elements || count * m_spec.scalarsPerElement == elements);
    }

    /// How many rows of data there are, if `holds` for each, with its index and its first cell; and otherwise 0.
    template <class Test>
    std::uint64_t countIfAll(const Test& holds) const {
        std::uint64_t count = 0;
        for (RowScanner scanner = m_head.rest; !scanner.isAtEnd();) {
            std::string_view first;
            const Row row =
                scanner.next([&](std::size_t column, std::string_view cell) { first = column == 0 ? cell : first; });
            if (row.width != 0 && !holds(row, count++, first))
                return 0;
        }
        return count;
    }

    /// "1,5" alone on each line is two integers to some spreadsheets, and one and a half to others.
    bool isOneColumnWithCommas() const {
        if (m_separator != ',' || m_head.header.width == 2)
            return false;
        Row pair;
        const std::uint64_t rows = countIfAll([&](const Row& row, std::uint64_t /*index*/, std::string_view /*first*/) {
            pair = pair.width == 2 ? pair : row;
            return !contains(row.text, '.') && !contains(row.text, '"') &&
                   (row.cellCount == 1 || (row.width == 2 && parseCell(trim(row.text), ',')));
        });
        if (rows == 0 || pair.width != 2)
            return false;
        if (!m_spec.shape.empty())
            return ArrayForm{.shape = m_spec.shape}.count() == rows && !shapeAsksFor(2 * rows);
        if (m_spec.type && !isFloating(*m_spec.type))
            return false;
        throw badInput("line {0}, {1}, could hold two numbers, or one with a decimal comma. Say which by the buffer's "
                       "shape: [{2}, 2] or [{2}].",
                       pair.line, excerpt(pair.text), rows);
    }

    /// "1 250,5" under a header of one word.
    bool isOneColumnWithSpaces() const {
        return m_separator == ' ' && m_head.headerTouchesData() && m_head.header.width == 1 &&
               countIfAll([](const Row& row, auto... /*unused*/) { return isNumber(trim(row.text)); }) != 0;
    }

    /// A row that has the wanted column's name is the header. And pandas calls unnamed columns 0, 1, 2.
    bool hasNumbersForHeader() const {
        const KeptRow& first = m_head.first;
        if (!m_file.entry.empty())
            return !contains(m_head.header.cells, m_file.entry) && contains(first.cells, m_file.entry);
        for (std::size_t column = 0; column < first.cells.size(); ++column)
            if (m_head.header.width != 0 || first.cells[column] != std::to_string(column))
                return false;
        bool areDecimals = first.width > 1;
        const std::uint64_t rows = countIfAll([&](const Row& row, std::uint64_t index, std::string_view /*first*/) {
            const auto marks = std::ranges::count_if(
                row.text, [this](char c) { return c == '.' || (c == ',' && m_separator != ','); });
            areDecimals = areDecimals && (index == 0 || std::cmp_greater_equal(marks, row.width));
            return true;
        });
        if (rows > 1 && areDecimals && m_spec.shape.empty())
            throw badInput("line {0} could number the columns, or be data. Say which by the buffer's shape: [{1}, {3}] "
                           "or [{2}, {3}].",
                           first.line, rows - 1, rows, first.width);
        return rows > 1 && areDecimals && shapeAsksFor((rows - 1) * first.width);
    }

    /// NumPy puts a # before its header, and R has no name over the column that names the rows.
    void nameColumns() {
        m_names.assign(m_head.header.cells.begin(), m_head.header.cells.end());
        if (m_names.empty())
            return;
        const bool isComment = m_names[0] == "#" ? m_separator == ' ' : m_names[0].starts_with("# ");
        if (isComment && m_names[0] == "#")
            m_names.erase(m_names.begin());
        else if (isComment)
            m_names[0].erase(0, 2);
        m_isHeaderSure = !m_file.entry.empty() || (!isComment && m_names.size() > 1 && m_head.headerTouchesData());
        const auto namesItself = [this](const Row& row, std::uint64_t index, std::string_view first) {
            return row.width == m_names.size() + 1 && (parseCount(first) == index + 1 || !isNumber(first));
        };
        if (m_isHeaderSure && countIfAll(namesItself) > 1)
            m_names.insert(m_names.begin(), "");
    }

    std::size_t columnCalled(const std::string& name) const {
        if (std::ranges::count(m_names, name) > 1)
            throw badInput("several of its columns are called '{}'.", excerpt(name));
        return static_cast<std::size_t>(std::ranges::find(m_names, name) - m_names.begin());
    }

    void findColumns() {
        const KeptRow& first = m_head.first;
        if (!m_file.entry.empty()) {
            if (m_names.empty())
                throw badInput("it has no header, so no column is called '{}'.", excerpt(m_file.entry));
            m_firstColumn = columnCalled(chooseEntry(m_names, m_file, {}));
            m_endColumn = m_firstColumn + 1;
        } else {
            // Empty columns with no name are a margin, and one under an empty corner labels the rows.
            m_endColumn = first.width;
            const bool isNamed = m_names.size() == m_endColumn;
            while (m_margin + 1 < first.cells.size() && first.cells[m_margin].empty() &&
                   (!isNamed || m_names[m_margin].empty()))
                ++m_margin;
            m_firstColumn = m_margin == 0 && isNamed && m_names[0].empty() ? 1 : m_margin;
            if (m_head.header.width > m_endColumn && first.cellCount > 1 && m_separator != ' ')
                throw badInput("line {} has {}, and its header names {} columns.", first.line,
                               countOf(m_endColumn, "value"), m_head.header.width);
        }
        if (!m_spec.records.fields.empty())
            findFields();
    }

    /// A header that has every field's name may have them in any order.
    void findFields() {
        const auto& fields = m_spec.records.fields;
        const bool areNamed = m_file.entry.empty() && std::ranges::all_of(fields, [this](const RecordField& each) {
                                  return contains(m_names, each.name);
                              });
        if (!areNamed && m_endColumn - m_firstColumn != fields.size())
            throw badInput("it has {}, and the struct needs one for each of {}.",
                           countOf(m_endColumn - m_firstColumn, "column"), join(namesOf(fields), ", "));
        m_fields.resize(m_endColumn);
        for (std::size_t i = 0; i < fields.size(); ++i) {
            const std::size_t column = areNamed ? columnCalled(fields[i].name) : m_firstColumn + i;
            if (column < m_firstColumn || column >= m_endColumn)
                throw badInput("its column {} is empty.", fields[i].name);
            m_fields[column] = &fields[i];
        }
    }

    void requireWidth(const Row& row) const {
        if (m_isHeaderSure && row.width > m_names.size() && m_head.header.cells.size() == m_head.header.width)
            throw badInput("line {} has {} values, and its header names {}. Does a value hold the mark between cells?",
                           row.line, row.width, countOf(m_names.size(), "column"));
        if (row.width < m_endColumn || (row.width > m_endColumn && m_file.entry.empty()))
            throw badInput("line {} has {}, and line {} has {}.", row.line, countOf(row.width, "value"),
                           m_head.first.line, m_head.first.width);
    }

    /// Visits the cells of the wanted columns, and returns the count of rows.
    template <class Visit>
    std::uint64_t forEachCell(const Visit& visit) const {
        Place place;
        std::size_t gap = 0;   // The line of the first row of empty cells.
        std::size_t blank = 0; // In a table of one column, a blank line above some data is such a row.
        // Above the data, empty rows may be a sheet's margin, or set a title apart.
        const bool mayBeginEmpty = m_margin != 0 || (m_head.header.width != 0 && m_names.size() < m_head.first.width);
        const bool hasName = m_head.header.width == 1 && !contains(m_head.header.cells.front(), ' ');
        for (RowScanner scanner = m_head.rest; !scanner.isAtEnd();) {
            place.line = scanner.line();
            std::optional<std::size_t> emptyColumn;
            const Row row = scanner.next([&](std::size_t column, std::string_view cell) {
                place.column = column;
                if (column < m_margin && !cell.empty())
                    throw emptyCell({0, m_head.first.line, column});
                if (column < m_firstColumn || column >= m_endColumn || (!m_fields.empty() && !m_fields[column]))
                    return;
                if (!cell.empty())
                    visit(place, cell);
                else if (!emptyColumn)
                    emptyColumn = column;
            });
            if (row.width != 0) {
                if (emptyColumn)
                    throw emptyCell({0, row.line, *emptyColumn});
                requireWidth(row);
                gap = gap != 0 ? gap : blank;
                ++place.row;
            } else if ((row.cellCount > 1 && m_separator != ' ') || contains(row.text, '"')) {
                gap = gap == 0 && (place.row != 0 || !mayBeginEmpty) ? row.line : gap;
            } else if (blank == 0 && (place.row != 0 || hasName) && m_head.first.width == 1) {
                blank = row.line;
            }
        }
        if (gap != 0 && !shapeAsksFor(place.row * rowElements()))
            throw badInput("line {} is empty, and could be a row of missing values. Write nan in its cells, or remove "
                           "it; or give the buffer a shape of {}, to skip it.",
                           gap, countOf(place.row, "row"));
        return place.row;
    }

    static Error emptyCell(const Place& place) {
        return badInput("line {}, column {} is empty. Write a number there, or nan.", place.line, place.column + 1);
    }

    /// A file has one decimal mark, so a cell that can be read only one way settles it for those like "1,250".
    char decimalMark() const {
        if (m_separator == ',' && !contains(m_text, '"'))
            return '.';
        std::string_view doubtful;
        std::size_t line = 0;
        char mark = 0;
        forEachCell([&](const Place& place, std::string_view cell) {
            if (mark != 0 || (!contains(cell, '.') && !contains(cell, ',')))
                return;
            const bool takesPoint = parseCell(cell, '.').has_value();
            if (takesPoint != parseCell(cell, ',').has_value())
                mark = takesPoint ? '.' : ',';
            else if (takesPoint && contains(cell, m_separator == ';' ? '.' : ',') && doubtful.empty())
                std::tie(doubtful, line) = std::pair(cell, place.line);
        });
        if (mark == 0 && !doubtful.empty())
            throw badInput("on line {}, the {} in {} could mark decimals or thousands. Save it without marks between "
                           "thousands, or with {} between cells.",
                           line, m_separator == ';' ? "point" : "comma", doubtful,
                           m_separator == ';' ? "commas" : "semicolons");
        return mark != 0 ? mark : m_separator == ';' ? ',' : '.';
    }

    ArrayForm checkedForm() const {
        std::array<std::byte, 8> unused{};
        auto widest = Number::Kind::Signed;
        const std::uint64_t rows = forEachCell([&](const Place& place, std::string_view cell) {
            if (!m_fields.empty())
                store(m_fields[place.column]->type, unused.data(), place, cell);
            else if (m_spec.type)
                store(*m_spec.type, unused.data(), place, cell);
            else
                widest = std::max(widest, numberAt(place, cell).kind);
        });
        constexpr std::array kWidestOfKind{ElementType::I64, ElementType::U64, ElementType::F64};
        ArrayForm form{m_fields.empty() ? m_spec.type.value_or(kWidestOfKind.at(static_cast<std::size_t>(widest)))
                                        : ElementType::U8,
                       {rows, rowElements()}};
        form.checkLimits();
        // A table has two dimensions, so its rows stand for all but the last of a buffer's, as when one is saved.
        Shape specified = m_spec.shape;
        if (ArrayForm{.shape = specified}.count() != form.count())
            specified.push_back(m_spec.scalarsPerElement);
        if (specified.size() > 2 && specified.back() == rowElements() &&
            ArrayForm{.shape = specified}.count() == form.count())
            form.shape = specified;
        else if (m_fields.empty() && isFlat(form.shape))
            form.shape = {form.count()};
        return form;
    }

    Number numberAt(const Place& place, std::string_view cell) const {
        if (const auto number = parseCell(cell, m_point))
            return *number;
        const std::string advice =
            m_head.header.width > 1 && m_file.entry.empty() && std::ranges::none_of(cell, isDigit)
                ? fmt::format(" To take one column, name it after a colon, as in {}:{}.",
                              m_file.path.filename().string(), excerpt(m_head.header.cells.back()))
                : "";
        const char* heading = place.row == 0 ? " If that line is a heading, begin it with # and a space." : "";
        throw badInput("line {}, column {} holds '{}', which is {}.{}{}", place.line, place.column + 1, excerpt(cell),
                       isNumber(cell) ? "written with another decimal mark than those before it" : "no number", advice,
                       heading);
    }

    void store(ElementType type, std::byte* to, const Place& place, std::string_view cell) const {
        if (!storeIfFits(type, to, numberAt(place, cell)))
            throw badInput("line {}, column {} holds {}, which does not fit in {}.", place.line, place.column + 1,
                           excerpt(cell), traitsOf(type).name);
    }

    DataFile m_file;
    ArraySpec m_spec;
    std::string m_text;
    char m_separator;
    TableHead m_head;
    std::vector<std::string> m_names; ///< By column.
    bool m_isHeaderSure = false;      ///< It is no title or comment, so no row may be wider.
    std::size_t m_margin = 0;
    std::size_t m_firstColumn = 0;
    std::size_t m_endColumn = 0;
    std::vector<const RecordField*> m_fields; ///< By column, for a buffer of structs.
    char m_point = '.';
    ArrayForm m_form;
};

} // namespace

StoredArray openTable(const DataFile& file, const ArraySpec& spec) {
    const auto reader = std::make_shared<const TableReader>(file, spec);
    return {reader->form(), [reader](std::span<std::byte> into) { reader->read(into); }};
}

} // namespace kpad::files
