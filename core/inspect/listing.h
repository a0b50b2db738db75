#pragma once

#include "core/inspect/assembly.h"

#include <memory>

namespace kpad::inspect {

/// Text to show, with what each of its lines stands for.
struct Listing {
    enum class Change : std::uint8_t { None, Removed, Added };

    struct Row {
        const Routine* routine = nullptr;
        const Statement* statement = nullptr; ///< Null for a heading, a directive or a removed line.
        Change change = Change::None;

        const Origin* origin() const { return statement ? statement->origin : nullptr; }
    };

    std::shared_ptr<const Assembly> assembly; ///< What the rows point into.
    std::string text;
    std::vector<Row> rows;
    bool isDiff = false;

    void add(std::string_view line, Row row);
    std::size_t count(Change change) const;

    /// The first row that came from all of those lines, at or after `from` if there is one there.
    std::optional<std::size_t> rowFrom(const std::vector<SourceLine>& places, std::size_t from = 0) const;
    std::optional<std::size_t> rowOf(const Statement* statement) const;
    /// Where a label or a function that stands on a row is defined; for a label's own row, the next branch to it.
    std::optional<std::size_t> follow(std::size_t row, std::string_view word) const;
    /// The start of the next run of changes after a row, wrapping round.
    std::optional<std::size_t> nextChange(std::size_t row) const;
    std::size_t deepestLoop() const;
    /// A bracket for each loop that a row is in, the outermost first.
    std::string loopMarks(std::size_t row) const;
};

/// A kernel and all that it calls, an instruction to a line; with no symbol, everything. `withSource` puts a comment
/// before each run of instructions, with the line that it came from.
Listing readableListing(std::shared_ptr<const Assembly> assembly, const std::string& kernelSymbol,
                        bool withSource = false);

/// The text as the compiler or nvdisasm wrote it.
Listing rawListing(std::shared_ptr<const Assembly> assembly);

/// "// sgemm(int m, ...)"
std::string headingOf(const Routine& routine);

/// What a line of the source became.
struct LineCount {
    std::size_t instructions = 0; ///< With those of the functions that were inlined there.
    bool isInnermost = false;     ///< Some of them come from no deeper line of the same file.
};

std::map<SourceLine, LineCount> countByLine(const std::vector<const Routine*>& routines);

/// The line by which an instruction is coloured: the innermost in `file`, or else the innermost. Null if it has none.
const SourceLine* homeOf(const Origin* origin, const std::string& file);

} // namespace kpad::inspect
