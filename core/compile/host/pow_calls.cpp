#include "core/compile/host/pow_calls.h"

namespace kpad::host {

void redirectPowCalls(const Unit& unit, Selection& selection) {
    const Tokens& tokens = unit.tokens;
    std::vector<std::size_t> calls;
    for (std::size_t i = 4; i + 1 < tokens.size(); ++i) {
        if (!selection.isKept[i] || tokens[i] != "pow")
            continue;
        const bool isQualified = tokens[i - 1] == "::" && tokens[i - 2].isName() && tokens[i - 2] != "return";
        const bool isLibrarys = isQualified && (tokens[i - 2] != "std" || tokens[i - 4] == "cuda");
        if (isLibrarys || (isQualified && tokens[i + 1] == ";"))
            continue;
        if (tokens[i + 1] != "(" || tokens[i - 1].isOneOf({".", "->"}) ||
            (tokens[i - 1].isName() && tokens[i - 1] != "return"))
            return;
        calls.push_back(i);
    }
    if (calls.empty() || !selection.foreignNames.contains("pow"))
        return;
    for (const std::size_t call : calls)
        selection.replacements[call] = kStandardPow;
    selection.foreignNames.insert(kStandardPow);
}

} // namespace kpad::host
