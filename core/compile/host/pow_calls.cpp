#include "core/compile/host/pow_calls.h"

namespace kpad::host {
namespace {

bool followsType(const Token* token) {
    return token[-1].isName() && !token[-1].isOneOf({"return", "else"});
}

/// Whether it names a variable, a parameter or a member that it declares, or that may be a function's address.
bool hasOwnPow(const Declaration& declaration) {
    const TokenSpan tokens = declaration.tokens;
    return std::any_of(tokens.begin() + 1, tokens.end(), [&](const Token& token) {
        return token == "pow" && &token != declaration.name && &token != &tokens.back() &&
               !(&token)[-1].isOneOf({".", "->", "::"}) && ((&token)[1] != "(" || followsType(&token));
    });
}

/// Whether a plain pow within one declaration may mean a name of the source's that is not a global function.
bool isHiddenIn(const Declaration& user, const std::vector<Declaration>& declarations, bool opensNamespaces) {
    return hasOwnPow(user) || std::ranges::any_of(declarations, [&](const Declaration& other) {
               if (contains(other.names, "pow") && other.owner.empty() && !other.find("using"))
                   return other.scope.empty() ? other.kind != Declaration::Kind::Function
                                              : opensNamespaces || user.scope.starts_with(other.scope);
               const bool mayInherit = !user.owner.empty() || contains(user.head, ":");
               return mayInherit && other.kind == Declaration::Kind::Type && hasOwnPow(other);
           });
}

} // namespace

void redirectPowCalls(const Unit& unit, const std::vector<Declaration>& declarations, Selection& selection) {
    const Tokens& tokens = unit.tokens;
    const bool opensNamespaces = std::ranges::any_of(
        declarations, [](const Declaration& each) { return each.find("using") && !contains(each.tokens, "std"); });
    for (const Declaration& declaration : declarations) {
        if (!contains(declaration.tokens, "pow"))
            continue;
        const bool isHidden = isHiddenIn(declaration, declarations, opensNamespaces);
        for (const Token& token : declaration.tokens) {
            const auto i = static_cast<std::size_t>(&token - tokens.data());
            if (token != "pow" || i < 2 || i + 1 == tokens.size() || !selection.isKept[i] || tokens[i + 1] != "(")
                continue;
            const bool isStandard = tokens[i - 2] == "std" && (i < 4 || tokens[i - 4] != "cuda");
            const bool isGlobal = tokens[i - 1] == "::"        ? isStandard || !followsType(&token - 1)
                                  : &token == declaration.name ? declaration.scope.empty()
                                                               : !isHidden && !tokens[i - 1].isOneOf({".", "->"});
            if (isGlobal) {
                selection.replacements[i] = kStandardPow;
                selection.foreignNames.insert(kStandardPow);
            }
        }
    }
}

} // namespace kpad::host
