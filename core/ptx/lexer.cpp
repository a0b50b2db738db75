#include "core/ptx/lexer.h"

#include "core/base/text.h"

#include <algorithm>

namespace kpad::ptx {
namespace {

bool isNameCharacter(char c) {
    return isIdentifierCharacter(c) || c == '$';
}

} // namespace

std::size_t Lexer::nameLength(bool acrossDots) const {
    std::size_t length = 1;
    while (length < m_rest.size()) {
        if (isNameCharacter(m_rest[length]) || (acrossDots && m_rest[length] == '.'))
            ++length;
        else if (m_rest.substr(length).starts_with("::"))
            length += 2;
        else
            break;
    }
    return length;
}

std::size_t Lexer::numberLength() const {
    const bool hexadecimal =
        m_rest.size() > 1 && m_rest[0] == '0' && std::string_view("xXfFdD").find(m_rest[1]) != std::string_view::npos;
    std::size_t length = 1;
    for (; length < m_rest.size(); ++length) {
        const char c = m_rest[length];
        const bool afterExponent = !hexadecimal && (m_rest[length - 1] == 'e' || m_rest[length - 1] == 'E');
        if (!isIdentifierCharacter(c) && c != '.' && !(afterExponent && (c == '+' || c == '-')))
            break;
    }
    return length;
}

std::size_t Lexer::lengthThrough(std::string_view terminator, std::size_t from) const {
    const std::size_t found = m_rest.find(terminator, from);
    return found == std::string_view::npos ? m_rest.size() : found + terminator.size();
}

Token Lexer::next() {
    for (; !m_rest.empty() && static_cast<unsigned char>(m_rest.front()) <= ' '; m_rest.remove_prefix(1))
        m_line += m_rest.front() == '\n' ? 1 : 0;
    if (m_rest.empty())
        return {.line = m_line};

    const auto take = [this](Token::Kind kind, std::size_t length) {
        const Token token{kind, m_rest.substr(0, length), m_line};
        m_line += static_cast<int>(std::ranges::count(token.text, '\n'));
        m_rest.remove_prefix(token.text.size());
        return token;
    };
    const char first = m_rest.front();
    const char second = m_rest.size() > 1 ? m_rest[1] : ' ';
    if (m_rest.starts_with("//"))
        return take(Token::Kind::Comment, m_rest.find('\n'));
    if (m_rest.starts_with("/*"))
        return take(Token::Kind::Comment, lengthThrough("*/", 2));
    if (first == '"')
        return take(Token::Kind::String, lengthThrough("\"", 1));
    if (isDigit(first) || (first == '.' && isDigit(second)))
        return take(Token::Kind::Number, numberLength());
    if (first == '.')
        return take(Token::Kind::Directive, nameLength(false));
    if (isNameCharacter(first) || (first == '%' && isNameCharacter(second)))
        return take(Token::Kind::Word, nameLength(true));
    return take(Token::Kind::Punctuation, (first == '<' || first == '>') && second == first ? 2 : 1);
}

Token TokenStream::take() {
    const Token taken = m_next;
    do
        m_next = m_lexer.next();
    while (m_next.kind == Token::Kind::Comment);
    return taken;
}

bool TokenStream::accept(std::string_view text) {
    if (!at(text))
        return false;
    take();
    return true;
}

void TokenStream::expect(std::string_view text) {
    if (!accept(text))
        throw unexpected(fmt::format("'{}'", text));
}

std::string_view TokenStream::expect(Token::Kind kind, std::string_view what) {
    if (!at(kind))
        throw unexpected(what);
    return take().text;
}

void TokenStream::skipThrough(std::string_view text) {
    while (!at(text) && !at(Token::Kind::End))
        take();
    expect(text);
}

SyntaxError TokenStream::unexpected(std::string_view what) const {
    const std::string found = at(Token::Kind::End) ? "the end of the PTX" : fmt::format("'{}'", excerpt(m_next.text));
    return {m_next.line, fmt::format("Expected {}, but found {}.", what, found)};
}

} // namespace kpad::ptx
