#include "core/inspect/listing.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/text_file.h"

namespace kpad::inspect {
namespace {

template <class Test>
std::optional<std::size_t> findRow(const std::vector<Listing::Row>& rows, std::size_t from, const Test& test) {
    for (std::size_t i = 0; i < rows.size(); ++i)
        if (const std::size_t row = (from + i) % rows.size(); test(rows[row]))
            return row;
    return std::nullopt;
}

/// Quotes lines of the user's files.
class SourceQuoter {
public:
    std::string quote(const SourceLine& place) {
        const auto [file, isNew] = m_files.try_emplace(place.file);
        if (isNew && isFile(place.file)) {
            const std::string text = readTextFile(place.file).text;
            for (const std::string_view line : split(text, '\n'))
                file->second.emplace_back(trim(line));
        }
        const auto index = static_cast<std::size_t>(place.line - 1);
        return index < file->second.size() ? file->second[index] : "";
    }

private:
    std::map<std::string, std::vector<std::string>> m_files;
};

} // namespace

void Listing::add(std::string_view line, Row row) {
    text.append(rows.empty() ? "" : "\n").append(line);
    rows.push_back(row);
}

std::size_t Listing::count(Change change) const {
    return static_cast<std::size_t>(std::ranges::count(rows, change, &Row::change));
}

std::optional<std::size_t> Listing::rowFrom(const std::vector<SourceLine>& places, std::size_t from) const {
    return findRow(rows, from, [&](const Row& row) { return row.origin() && row.origin()->passesThrough(places); });
}

std::optional<std::size_t> Listing::rowOf(const Statement* statement) const {
    return findRow(rows, 0, [&](const Row& row) { return row.statement == statement; });
}

std::optional<std::size_t> Listing::follow(std::size_t row, std::string_view word) const {
    const Routine* routine = rows[row].routine;
    const Statement* statement = rows[row].statement;
    if (!statement || word.empty())
        return std::nullopt;
    if (statement->isLabel()) {
        const auto index = static_cast<std::size_t>(statement - routine->statements.data());
        return findRow(rows, row, [&](const Row& other) {
            return other.routine == routine && other.statement && contains(other.statement->targets, index);
        });
    }
    for (const std::size_t target : statement->targets)
        if (contains(wordsOf(routine->statements[target].text), word))
            return rowOf(&routine->statements[target]);
    return findRow(rows, row, [&](const Row& other) {
        return other.routine && !other.statement && routine->mentions.contains(other.routine->symbol) &&
               (other.routine->symbol == word ||
                contains(
                    wordsOf(std::string_view(other.routine->title).substr(0, other.routine->title.find_first_of("(<"))),
                    word));
    });
}

std::optional<std::size_t> Listing::nextChange(std::size_t row) const {
    return findRow(rows, row + 1, [&](const Row& each) {
        return each.change != Change::None && (&each == rows.data() || (&each - 1)->change == Change::None);
    });
}

std::size_t Listing::deepestLoop() const {
    std::size_t deepest = 0;
    for (const Row& row : rows)
        if (row.statement)
            deepest = std::max(deepest, row.routine->blocks[row.statement->block].loops.size());
    return deepest;
}

std::string Listing::loopMarks(std::size_t row) const {
    // In the raw text and in a diff, other lines stand between the statements.
    constexpr std::size_t kLongestGap = 16;
    const auto loopsFrom = [&](std::size_t at, std::size_t step) -> std::span<const std::size_t> {
        for (std::size_t gap = 0; at < rows.size() && gap < kLongestGap; at += step, ++gap)
            if (rows[at].statement && rows[at].routine == rows[row].routine)
                return rows[at].routine->blocks[rows[at].statement->block].loops;
        return {};
    };
    const auto before = loopsFrom(row - 1, SIZE_MAX);
    const auto after = loopsFrom(row + 1, 1);
    const auto own = loopsFrom(row, 1);
    std::string marks;
    for (std::size_t depth = 0; depth < own.size(); ++depth) {
        const bool goesUp = depth < before.size() && before[depth] == own[depth];
        const bool goesDown = depth < after.size() && after[depth] == own[depth];
        if (rows[row].statement || goesUp)
            marks += goesUp && goesDown ? "│" : goesUp ? "└" : goesDown ? "┌" : "╶";
    }
    return marks;
}

std::string headingOf(const Routine& routine) {
    return fmt::format("// {} {}", routine.isKernel ? "kernel" : "function", routine.title);
}

Listing readableListing(std::shared_ptr<const Assembly> assembly, const std::string& kernelSymbol, bool withSource) {
    Listing listing{std::move(assembly)};
    SourceQuoter quoter;
    for (const Routine* routine : listing.assembly->routinesOf(kernelSymbol)) {
        if (!listing.rows.empty())
            listing.add("", {});
        listing.add(headingOf(*routine), {routine});
        std::vector<SourceLine> quoted;
        for (const Statement& statement : routine->statements) {
            // Labels that nothing names are there for the debugger.
            if (statement.isLabel() && statement.text.starts_with("$L__") && !statement.text.starts_with("$L__BB") &&
                !routine->mentions.contains(statement.text.substr(0, statement.text.size() - 1)))
                continue;
            if (const Origin* origin = statement.origin;
                withSource && origin && !origin->lines.empty() && origin->lines != quoted) {
                quoted = origin->lines;
                listing.add(fmt::format("  // {}: {}", Origin{quoted}.text(), quoter.quote(quoted.front())), {routine});
            }
            listing.add(statement.isLabel() ? statement.text : statement.address + "  " + statement.text,
                        {routine, &statement});
        }
    }
    return listing;
}

Listing rawListing(std::shared_ptr<const Assembly> assembly) {
    Listing listing{std::move(assembly)};
    listing.text = listing.assembly->raw;
    listing.rows.resize(static_cast<std::size_t>(std::ranges::count(listing.text, '\n')) + 1);
    for (const Routine& routine : listing.assembly->routines) {
        for (const Statement& statement : routine.statements)
            for (int line = statement.firstLine; line <= statement.lastLine; ++line)
                listing.rows.at(static_cast<std::size_t>(line - 1)) = {&routine, &statement};
        for (int line = routine.statements.empty() ? 0 : routine.statements.front().firstLine - 1;
             line > 0 && line < routine.statements.back().lastLine; ++line)
            listing.rows[static_cast<std::size_t>(line - 1)].routine = &routine;
    }
    return listing;
}

std::map<SourceLine, LineCount> countByLine(const std::vector<const Routine*>& routines) {
    std::map<const Origin*, std::size_t> byOrigin;
    for (const Routine* routine : routines)
        for (const Statement& statement : routine->statements)
            if (statement.origin)
                ++byOrigin[statement.origin];
    std::map<SourceLine, LineCount> counts;
    for (const auto& [origin, instructions] : byOrigin) {
        for (const SourceLine& place : std::set(origin->lines.begin(), origin->lines.end())) {
            LineCount& count = counts[place];
            count.instructions += instructions;
            count.isInnermost = count.isInnermost || *homeOf(origin, place.file) == place;
        }
    }
    return counts;
}

const SourceLine* homeOf(const Origin* origin, const std::string& file) {
    if (!origin || origin->lines.empty())
        return nullptr;
    const auto found = std::ranges::find(origin->lines, file, &SourceLine::file);
    return found == origin->lines.end() ? &origin->lines.front() : &*found;
}

} // namespace kpad::inspect
