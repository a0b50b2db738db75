#pragma once

#include "core/base/error.h"

#include <string_view>

namespace kpad::ptx {

struct Token {
    enum class Kind : std::uint8_t {
        End,
        Word,      ///< A name, or an opcode with its modifiers.
        Directive, ///< Starts with a dot.
        Number,
        String, ///< With its quotes.
        Punctuation,
        Comment,
    };
    Kind kind = Kind::End;
    std::string_view text;
    int line = 1;
};

/// Splits any text into tokens; what is not PTX comes out as punctuation.
class Lexer {
public:
    explicit Lexer(std::string_view text) : m_rest(text) {}
    Token next();

private:
    std::size_t nameLength(bool acrossDots) const;
    std::size_t numberLength() const;
    std::size_t lengthThrough(std::string_view terminator, std::size_t from) const;

    std::string_view m_rest;
    int m_line = 1;
};

class SyntaxError : public Error {
public:
    SyntaxError(int line, const std::string& message) : Error(Status::CompileError, message), m_line(line) {}
    int line() const { return m_line; }

private:
    int m_line;
};

/// The tokens without comments, with one of look-ahead.
class TokenStream {
public:
    explicit TokenStream(std::string_view text) : m_lexer(text) { take(); }

    const Token& peek() const { return m_next; }
    bool at(std::string_view text) const { return m_next.text == text; }
    bool at(Token::Kind kind) const { return m_next.kind == kind; }
    Token take();
    bool accept(std::string_view text);
    void expect(std::string_view text);
    std::string_view expect(Token::Kind kind, std::string_view what);
    void skipThrough(std::string_view text);
    /// "Expected <what>, but found ...", at the next token.
    SyntaxError unexpected(std::string_view what) const;

private:
    Lexer m_lexer;
    Token m_next;
};

} // namespace kpad::ptx
