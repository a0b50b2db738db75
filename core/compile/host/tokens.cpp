#include "core/compile/host/tokens.h"

#include "core/base/basics.h"
#include "core/base/text.h"

namespace kpad::host {
namespace {

bool isNameCharacter(char c) {
    return isIdentifierCharacter(c) || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : m_text(text) {}

    Tokens run(std::uint32_t file) {
        Tokens tokens;
        for (bool startsLine = true;; startsLine = false) {
            startsLine = skipSpace() || startsLine;
            if (m_at >= m_text.size())
                return tokens;
            const std::size_t start = m_at;
            const Token::Kind kind = scan();
            m_at = std::min(m_at, m_text.size());
            tokens.push_back({.text = m_text.substr(start, m_at - start),
                              .kind = kind,
                              .startsLine = startsLine,
                              .extent = {file, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(m_at)}});
        }
    }

private:
    char peek(std::size_t ahead = 0) const { return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0'; }

    bool skipSplice() {
        const std::size_t next = peek() == '\\' ? m_text.find_first_not_of(" \t\r", m_at + 1) : std::string_view::npos;
        if (next == std::string_view::npos || m_text[next] != '\n')
            return false;
        m_at = next + 1;
        return true;
    }

    void skipPast(std::string_view ending) {
        const std::size_t found = m_text.find(ending, m_at);
        m_at = found == std::string_view::npos ? m_text.size() : found + ending.size();
    }

    /// Returns whether it passed the end of a line.
    bool skipSpace() {
        bool passedLine = false;
        while (m_at < m_text.size()) {
            if (peek() == '/' && peek(1) == '*') {
                m_at += 2;
                skipPast("*/");
            } else if (peek() == '/' && peek(1) == '/') {
                while (m_at < m_text.size() && peek() != '\n')
                    m_at += skipSplice() ? 0 : 1;
            } else if (static_cast<unsigned char>(peek()) <= ' ') {
                passedLine = m_text[m_at++] == '\n' || passedLine;
            } else if (!skipSplice()) {
                break;
            }
        }
        return passedLine;
    }

    Token::Kind scan() {
        if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1))))
            return scanNumber();
        const std::size_t start = m_at;
        while (isNameCharacter(peek()))
            ++m_at;
        const std::string_view name = m_text.substr(start, m_at - start);
        if (peek() == '"' && contains(std::array{"R", "LR", "uR", "UR", "u8R"}, name)) {
            const std::size_t delimiter = m_at + 1;
            skipPast("(");
            skipPast(")" + std::string(m_text.substr(delimiter, m_at - delimiter - 1)) + "\"");
            return Token::Kind::Quoted;
        }
        if ((peek() == '"' || peek() == '\'') && contains(std::array{"", "L", "u", "U", "u8"}, name))
            return scanQuoted();
        if (!name.empty())
            return Token::Kind::Name;
        constexpr std::array<std::string_view, 23> kLong{"<<<", "<<=", "...", "::", "->", "##", "&&", "||",
                                                         "<<",  "<=",  ">=",  "==", "!=", "++", "--", "+=",
                                                         "-=",  "*=",  "/=",  "%=", "&=", "|=", "^="};
        const auto* found =
            std::ranges::find_if(kLong, [&](auto each) { return m_text.substr(m_at).starts_with(each); });
        m_at += found == kLong.end() ? 1 : found->size();
        return Token::Kind::Punctuation;
    }

    Token::Kind scanNumber() {
        while (isNameCharacter(peek()) || peek() == '.' || (peek() == '\'' && isNameCharacter(peek(1))))
            m_at += contains(std::string_view("eEpP"), peek()) && (peek(1) == '+' || peek(1) == '-') ? 2 : 1;
        return Token::Kind::Number;
    }

    // A lone apostrophe is common in text that #if skips, so a quotation ends with its line.
    Token::Kind scanQuoted() {
        const char quote = m_text[m_at++];
        while (m_at < m_text.size() && peek() != quote && peek() != '\n')
            m_at += peek() == '\\' ? 2 : 1;
        m_at += peek() == quote ? 1 : 0;
        return Token::Kind::Quoted;
    }

    std::string_view m_text;
    std::size_t m_at = 0;
};

bool opens(const Token& token) {
    return token.isOneOf({"(", "[", "{"});
}

bool closes(const Token& token) {
    return token.isOneOf({")", "]", "}"});
}

} // namespace

bool Token::isOneOf(std::initializer_list<std::string_view> others) const {
    return contains(others, text);
}

Tokens tokenize(std::string_view text, std::uint32_t file) {
    return Lexer(text).run(file);
}

std::string spell(TokenSpan tokens) {
    std::string text;
    for (std::size_t i = 0; i < tokens.size(); ++i)
        if (tokens[i].kind != Token::Kind::Pragma)
            text.append(i == 0 || tokens[i - 1].touches(tokens[i]) ? "" : " ").append(tokens[i].text);
    return text;
}

std::size_t skipBrackets(TokenSpan tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t i = open; i < tokens.size(); ++i) {
        depth += opens(tokens[i]) ? 1 : 0;
        if (closes(tokens[i]) && --depth <= 0)
            return i + 1;
    }
    return tokens.size();
}

std::size_t skipAngles(TokenSpan tokens, std::size_t open) {
    constexpr std::size_t kLongest = 1000;
    int depth = 0;
    for (std::size_t i = open; i < std::min(tokens.size(), open + kLongest);
         i = opens(tokens[i]) ? skipBrackets(tokens, i) : i + 1) {
        if (tokens[i] == ";" || closes(tokens[i]))
            break;
        depth += tokens[i] == "<" && (i == open || tokens[i - 1].isName()) ? 1 : 0;
        if (tokens[i] == ">" && --depth == 0)
            return i + 1;
    }
    return open;
}

std::size_t skipGroup(TokenSpan tokens, std::size_t at) {
    if (opens(tokens[at]))
        return skipBrackets(tokens, at);
    return tokens[at] == "<" && at > 0 && tokens[at - 1].isName() ? std::max(skipAngles(tokens, at), at + 1) : at + 1;
}

TokenSpan inside(TokenSpan tokens, std::size_t open) {
    const std::size_t end = tokens[open] == "<" ? skipAngles(tokens, open) : skipBrackets(tokens, open);
    return end < open + 2 ? TokenSpan() : tokens.subspan(open + 1, end - open - 2);
}

std::vector<TokenSpan> splitAtCommas(TokenSpan tokens) {
    std::vector<TokenSpan> parts;
    std::size_t start = 0;
    for (std::size_t i = 0; i < tokens.size(); i = skipGroup(tokens, i)) {
        if (tokens[i] == ",") {
            parts.push_back(tokens.subspan(start, i - start));
            start = i + 1;
        }
    }
    if (!tokens.empty())
        parts.push_back(tokens.subspan(start));
    return parts;
}

bool isBuiltinType(std::string_view word) {
    constexpr std::array kWords{"void",  "bool",   "char",   "short",    "int", "long",
                                "float", "double", "signed", "unsigned", "auto"};
    return contains(kWords, word);
}

} // namespace kpad::host
