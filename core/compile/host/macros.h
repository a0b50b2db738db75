#pragma once

#include "core/compile/host/tokens.h"

#include <deque>
#include <unordered_map>

namespace kpad::host {

/// The macros that are defined so far, and their expansion.
class Macros {
public:
    /// `texts` keeps the spellings that # and ## make. `uses` gains where each outermost macro is used.
    Macros(std::deque<std::string>& texts, std::vector<Extent>& uses) : m_texts(texts), m_uses(uses) {}

    /// Takes what follows #define.
    void define(TokenSpan definition);
    void undefine(std::string_view name) { m_macros.erase(name); }
    bool has(std::string_view name) const { return m_macros.contains(name); }

    /// Throws if the expansion is too deep or too long.
    void expand(TokenSpan input, Tokens& output);

private:
    struct Macro {
        Tokens body;
        std::vector<std::string_view> parameters;
        bool takesArguments = false;
        bool isVariadic = false;
        bool isActive = false;

        std::size_t indexOf(const Token& token) const;
    };

    /// The input, with its next token last.
    using Stack = Tokens;

    Token pop(Stack& input);
    std::vector<Tokens> takeArguments(const Macro& macro, Stack& input, std::uint32_t use);
    Tokens substitute(const Macro& macro, const std::vector<Tokens>& arguments);
    void paste(Tokens& output, const Tokens& right);
    Token quote(const Tokens& argument);

    std::deque<std::string>& m_texts;
    std::vector<Extent>& m_uses;
    std::unordered_map<std::string_view, Macro> m_macros;
    std::size_t m_tokensMade = 0;
    int m_depth = 0;
};

} // namespace kpad::host
