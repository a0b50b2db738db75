#include "core/compile/host/masking.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::host {
namespace {

/// What to write over each extent. Spaces make up the rest of its length.
using Edits = std::map<Extent, std::string>;

Edits editsFor(const Unit& unit, const Selection& selection) {
    Edits edits;
    std::set<Extent> untouched; // A header may be read twice, and needed only once.
    const Tokens& tokens = unit.tokens;
    for (std::size_t next = 0; next < tokens.size();) {
        const std::size_t first = next++;
        while (next < tokens.size() && tokens[first].use != Token::kNoUse && tokens[next].use == tokens[first].use)
            ++next;
        // A macro that makes both a kernel and its launcher gives way to the part of its expansion that is kept.
        Tokens kept;
        bool isChanged = false;
        for (std::size_t i = first; i < next; ++i) {
            const auto replacement = selection.replacements.find(i);
            if (replacement != selection.replacements.end())
                kept.push_back({replacement->second});
            else if (selection.isKept[i])
                kept.push_back(tokens[i]);
            isChanged = isChanged || !selection.isKept[i] || replacement != selection.replacements.end();
        }
        const Extent place = unit.placeOf(tokens[first]);
        if (!isChanged)
            untouched.insert(place);
        else if (std::string& text = edits[place]; text.empty())
            text = spell(kept);
    }
    std::erase_if(edits, [&](const auto& edit) { return untouched.contains(edit.first); });
    edits.insert(unit.renamed.begin(), unit.renamed.end());
    for (const Unit::Include& include : unit.includes)
        if (include.directive.end != 0 &&
            (include.kind == Unit::Include::Kind::HostOnly || include.kind == Unit::Include::Kind::Missing))
            edits[include.directive] = "";
    return edits;
}

class Rewriter {
public:
    explicit Rewriter(std::string_view text) : m_text(text) {}

    void overwrite(Extent extent, const std::string& replacement) {
        copyUpTo(extent.begin);
        if (!replacement.empty() && !m_result.empty() && isIdentifierCharacter(m_result.back()))
            m_result += ' ';
        m_result += replacement;
        m_excess += replacement.size();
        for (; m_at < extent.end; ++m_at) {
            const bool continuesCharacter = (static_cast<unsigned char>(m_text[m_at]) & 0xc0) == 0x80;
            if (!continuesCharacter)
                put(m_text[m_at] == '\n' ? '\n' : ' ');
        }
        m_mayJoin = !replacement.empty();
    }

    std::string finish() {
        copyUpTo(m_text.size());
        return std::move(m_result);
    }

private:
    void copyUpTo(std::size_t end) {
        for (; m_at < end; ++m_at)
            put(m_text[m_at]);
    }

    /// A replacement takes its room from the spaces that follow it.
    void put(char c) {
        if (c == ' ' && m_excess > 0 && (m_excess > 1 || m_at + 1 == m_text.size() || m_text[m_at] != ' ')) {
            --m_excess;
            return;
        }
        if (std::exchange(m_mayJoin, false) && isIdentifierCharacter(m_result.back()) && isIdentifierCharacter(c))
            m_result += ' ';
        m_excess = 0;
        m_result += c;
    }

    std::string_view m_text;
    std::string m_result;
    std::size_t m_at = 0;
    std::size_t m_excess = 0;
    bool m_mayJoin = false; ///< A replacement may end in a name where what it replaces did not.
};

/// Joins ranges between which there is nothing but comments and space.
void addRange(std::vector<TextRange>& ranges, std::string_view text, Extent extent) {
    if (!ranges.empty() && ranges.back()[1] <= extent.begin &&
        tokenize(text.substr(ranges.back()[1], extent.begin - ranges.back()[1])).empty())
        ranges.back()[1] = extent.end;
    else
        ranges.push_back({extent.begin, extent.end});
}

} // namespace

MaskedUnit mask(const Unit& unit, const Selection& selection) {
    const Edits edits = editsFor(unit, selection);
    MaskedUnit masked;
    auto edit = edits.begin();
    for (std::uint32_t index = 0; index < unit.files.size(); ++index) {
        const Unit::File& file = unit.files[index];
        Rewriter rewriter(file.text);
        for (; edit != edits.end() && edit->first.file == index; ++edit) {
            rewriter.overwrite(edit->first, edit->second);
            const bool standsForNothing = edit->second.empty() || edit->second.starts_with("__device__ ");
            if (standsForNothing)
                addRange(masked.hostRanges[file.path], file.text, edit->first);
        }
        (index == 0 ? masked.source : masked.headers[file.path]) = rewriter.finish();
    }
    return masked;
}

Prelude preludeFor(const Selection& selection, const Environment& environment) {
    static constexpr std::string_view kSupplied =
#include "supplied_headers.inc"
        ;
    Prelude prelude{environment.hostMacros() + "#define __kpad_cx constexpr __device__\n"};
    std::set<std::string> wanted;
    bool isInList = false;
    for (const std::string_view line : split(kSupplied, '\n')) {
        const bool listsNames = line.starts_with("for ");
        if (listsNames && !isInList)
            wanted.clear();
        isInList = listsNames;
        for (const std::string& name : listsNames ? splitWords(line.substr(4)) : std::vector<std::string>())
            if (name == "*" || selection.foreignNames.contains(name))
                wanted.insert(name.substr(name.rfind(':') + 1));
        prelude.suppliedNames.insert(wanted.begin(), wanted.end());
        const auto hole = line.find('$');
        for (const std::string& name : listsNames ? std::set<std::string>() : wanted) {
            prelude.text += hole == std::string_view::npos
                                ? fmt::format("{}\n", line)
                                : fmt::format("{}{}{}\n", line.substr(0, hole), name, line.substr(hole + 1));
            if (hole == std::string_view::npos)
                break;
        }
    }
    return prelude;
}

} // namespace kpad::host
