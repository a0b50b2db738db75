#include "core/compile/host/missing_headers.h"

namespace kpad::host {
namespace {

bool holds(Extent outer, Extent inner) {
    return outer.file == inner.file && outer.begin <= inner.begin && inner.end <= outer.end;
}

class DoubtJudge {
public:
    DoubtJudge(const Unit& unit, const std::vector<Declaration>& declarations, const Selection& selection)
        : m_unit(unit), m_selection(selection) {
        for (std::uint32_t file = 0; file < unit.files.size(); ++file)
            m_texts.push_back(tokenize(unit.files[file].text, file));
        for (const Declaration& declaration : declarations) {
            const Extent first = unit.placeOf(declaration.tokens.front());
            if (selection.isKept[static_cast<std::size_t>(declaration.tokens.data() - unit.tokens.data())])
                m_kept.push_back({first.file, first.begin, unit.placeOf(declaration.tokens.back()).end});
        }
    }

    bool matters(const Unit::Doubt& doubt) const {
        const Tokens& file = m_texts[doubt.chain.file];
        Tokens text;
        std::ranges::copy_if(file, std::back_inserter(text),
                             [&](const Token& token) { return holds(doubt.chain, token.extent); });
        if (isGuard(text, doubt, text.size() + 1 == file.size()))
            return false;
        for (std::size_t i = 0; i < m_unit.tokens.size(); ++i)
            if (m_selection.isKept[i] && holds(doubt.chain, m_unit.placeOf(m_unit.tokens[i])))
                return true;
        for (std::size_t i = 0; i + 1 < text.size(); ++i)
            if (text[i].isOneOf({"__global__", "__device__", "__constant__"}) ||
                (text[i].isOneOf({"define", "undef"}) && isUsedOutside(text[i + 1].text, doubt.chain)))
                return true;
        return isKept(doubt.chain);
    }

private:
    bool isKept(Extent text) const {
        return std::ranges::any_of(m_kept, [&](Extent kept) { return holds(kept, text); });
    }

    /// It defines the name that it tests, and either spans its file or gives that name no value.
    static bool isGuard(TokenSpan text, const Unit::Doubt& doubt, bool spansFile) {
        const auto second = std::ranges::find_if(text, &Token::startsLine);
        const TokenSpan rest(second, text.end());
        return rest.size() > 3 && rest[1] == "define" && rest[2] == doubt.name && (spansFile || rest[3].startsLine);
    }

    /// By selected code, or by any directive, which may pass it on.
    bool isUsedOutside(std::string_view macro, Extent chain) const {
        for (const Tokens& file : m_texts) {
            bool isDirective = false;
            for (const Token& token : file) {
                isDirective = token.startsLine ? token == "#" : isDirective;
                if (token == macro && !holds(chain, token.extent) && (isDirective || isKept(token.extent)))
                    return true;
            }
        }
        return false;
    }

    const Unit& m_unit;
    const Selection& m_selection;
    std::vector<Tokens> m_texts; ///< Each file as it is written.
    std::vector<Extent> m_kept;
};

} // namespace

const Unit::Doubt* doubtThatMatters(const Unit& unit, const std::vector<Declaration>& declarations,
                                    const Selection& selection) {
    if (unit.doubts.empty())
        return nullptr;
    const DoubtJudge judge(unit, declarations, selection);
    const auto found = std::ranges::find_if(unit.doubts, [&](const Unit::Doubt& each) { return judge.matters(each); });
    return found == unit.doubts.end() ? nullptr : &*found;
}

} // namespace kpad::host
