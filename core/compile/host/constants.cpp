#include "core/base/basics.h"
#include "core/base/text.h"
#include "core/compile/host/tokens.h"

#include <charconv>
#include <cmath>
#include <map>

namespace kpad::host {
namespace {

using Known = std::optional<Number>;

Known literalValue(std::string text) {
    std::erase(text, '\'');
    const char* end = text.data() + text.size();
    const bool isHex = lowerCase(text).starts_with("0x");
    const bool isBinary = lowerCase(text).starts_with("0b");
    if (text.find_first_of(isHex ? "." : ".eE") != std::string::npos) {
        double value = 0;
        return !isHex && std::from_chars(text.data(), end, value).ec == std::errc() ? Known(Number::ofReal(value))
                                                                                    : Known();
    }
    std::uint64_t value = 0;
    const int base = isHex ? 16 : isBinary ? 2 : text.front() == '0' ? 8 : 10;
    if (std::from_chars(text.data() + (isHex || isBinary ? 2 : 0), end, value, base).ec != std::errc())
        return {};
    return Number{value > INT64_MAX ? Number::Kind::Unsigned : Number::Kind::Signed, value};
}

int precedenceOf(std::string_view operation) {
    constexpr std::array kLevels{" || ",    " && ",        " | ",     " ^ ",   " & ",
                                 " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
    const std::string wanted = " " + std::string(operation) + " ";
    const auto* level = std::ranges::find_if(
        kLevels, [&](std::string_view each) { return each.find(wanted) != std::string_view::npos; });
    return level == kLevels.end() ? 0 : static_cast<int>(level - kLevels.begin()) + 1;
}

Known applyToIntegers(std::string_view operation, std::uint64_t a, std::uint64_t b) {
    const auto whole = [](std::uint64_t bits) { return Number{Number::Kind::Signed, bits}; };
    const auto left = static_cast<std::int64_t>(a);
    const auto right = static_cast<std::int64_t>(b);
    switch (operation.front()) {
    case '+': return whole(a + b);
    case '-': return whole(a - b);
    case '*': return whole(a * b);
    case '&': return whole(a & b);
    case '|': return whole(a | b);
    case '^': return whole(a ^ b);
    case '<': return b < 64 ? whole(a << b) : Known();
    case '>': return b < 64 ? Number::ofSigned(left >> b) : Known();
    default: return right > 0 ? Number::ofSigned(operation == "/" ? left / right : left % right) : Known();
    }
}

Known apply(std::string_view operation, Number a, Number b) {
    const double x = a.real();
    const double y = b.real();
    const std::map<std::string_view, bool> tests{{"||", x != 0 || y != 0},
                                                 {"&&", x != 0 && y != 0},
                                                 {"==", x == y},
                                                 {"!=", x != y},
                                                 {"<", x < y},
                                                 {">", x > y},
                                                 {"<=", x <= y},
                                                 {">=", x >= y}};
    if (const auto test = tests.find(operation); test != tests.end())
        return Number::ofSigned(test->second ? 1 : 0);
    if (a.kind != Number::Kind::Real && b.kind != Number::Kind::Real)
        return applyToIntegers(operation, a.bits, b.bits);
    const double result = operation == "+"   ? x + y
                          : operation == "-" ? x - y
                          : operation == "*" ? x * y
                          : operation == "/" ? x / y
                                             : NAN;
    return std::isfinite(result) ? Number::ofReal(result) : Known();
}

bool isArithmeticWord(const Token& token) {
    return isBuiltinType(token.text) ||
           token.isOneOf({"const", "std", "::", "size_t", "uint", "int32_t", "uint32_t", "int64_t", "uint64_t"});
}

Known converted(TokenSpan type, Known value) {
    if (!value || type.empty() || !std::ranges::all_of(type, isArithmeticWord))
        return {};
    return type.back().isOneOf({"float", "double"}) ? Number::ofReal(value->real())
                                                    : Number{Number::Kind::Signed, value->truncated()};
}

class Evaluator {
public:
    Evaluator(TokenSpan tokens, const ValueLookup& lookUp, int depth)
        : m_tokens(tokens), m_lookUp(lookUp), m_depth(depth) {}

    Known whole() {
        const Known value = binary(1);
        if (!value || m_at == m_tokens.size())
            return value;
        std::size_t colon = m_at + 1;
        while (colon < m_tokens.size() && m_tokens[colon] != ":")
            colon = skipGroup(m_tokens, colon);
        if (m_tokens[m_at] != "?" || colon >= m_tokens.size())
            return {};
        return nested(value->real() != 0 ? m_tokens.subspan(m_at + 1, colon - m_at - 1) : m_tokens.subspan(colon + 1));
    }

private:
    static constexpr int kMaxDepth = 100;

    Known nested(TokenSpan tokens) const { return Evaluator(tokens, m_lookUp, m_depth + 1).whole(); }
    bool isAt(std::string_view text, std::size_t ahead = 0) const {
        return m_at + ahead < m_tokens.size() && m_tokens[m_at + ahead] == text;
    }

    TokenSpan takeGroup() {
        const TokenSpan group = inside(m_tokens, m_at);
        m_at = skipGroup(m_tokens, m_at);
        return group;
    }

    Known binary(int least) {
        Known value = unary();
        while (value && m_at < m_tokens.size()) {
            const std::string_view operation = isAt(">") && isAt(">", 1) ? ">>" : m_tokens[m_at].text;
            const int precedence = precedenceOf(operation);
            if (precedence < least)
                break;
            m_at += operation == ">>" ? 2 : 1;
            const Known other = binary(precedence + 1);
            value = other ? apply(operation, *value, *other) : Known();
        }
        return value;
    }

    Known unary() {
        if (m_at >= m_tokens.size() || ++m_depth > kMaxDepth)
            return {};
        const Token& token = m_tokens[m_at];
        Known value;
        if (token == "(") {
            const TokenSpan group = takeGroup();
            value = std::ranges::all_of(group, isArithmeticWord) ? converted(group, unary()) : nested(group);
        } else if (token.isName()) {
            value = named();
        } else if (++m_at; token.kind == Token::Kind::Number) {
            value = literalValue(std::string(token.text));
        } else if (const Known operand = token.isOneOf({"+", "-", "!", "~"}) ? unary() : Known()) {
            value = apply(token == "!"   ? "=="
                          : token == "~" ? "^"
                                         : token.text,
                          Number::ofSigned(token == "~" ? -1 : 0), *operand);
        }
        --m_depth;
        return value;
    }

    Known named() {
        m_at += isAt("std") && isAt("::", 1) && m_at + 2 < m_tokens.size() ? 2 : 0;
        const TokenSpan word = m_tokens.subspan(m_at++, 1);
        std::string name(word[0].text);
        if (name == "true" || name == "false")
            return Number::ofSigned(name == "true" ? 1 : 0);
        if (name == "static_cast" && isAt("<")) {
            const TokenSpan type = takeGroup();
            return converted(type, unary());
        }
        if (isAt(".") && m_at + 1 < m_tokens.size()) {
            name += "." + std::string(m_tokens[m_at + 1].text);
            m_at += 2;
        }
        if (!isAt("("))
            return m_lookUp(name);
        const TokenSpan group = takeGroup();
        if (name == "sizeof")
            return m_lookUp("sizeof " + spell(group));
        return isArithmeticWord(word[0]) ? converted(word, nested(group))
                                         : called(lowerCase(name), splitAtCommas(group));
    }

    /// Those few functions with which sizes are usually worked out.
    Known called(const std::string& name, const std::vector<TokenSpan>& arguments) const {
        const Known a = arguments.empty() ? Known() : nested(arguments.front());
        const Known b = arguments.size() == 2 ? nested(arguments.back()) : Known();
        if (a && arguments.size() == 1 && (name == "ceil" || name == "ceilf"))
            return Number::ofReal(std::ceil(a->real()));
        if (!a || !b)
            return {};
        if (name == "min" || name == "max")
            return (a->real() < b->real()) == (name == "min") ? a : b;
        const bool roundsUp =
            contains(std::array{"cdiv", "ceil_div", "ceildiv", "div_ceil", "divup", "div_up", "idivup"}, name);
        return roundsUp && a->real() >= 0 && b->real() >= 1
                   ? Number{Number::Kind::Signed, ceilDiv(a->truncated(), b->truncated())}
                   : Known();
    }

    TokenSpan m_tokens;
    const ValueLookup& m_lookUp;
    int m_depth;
    std::size_t m_at = 0;
};

} // namespace

std::optional<Number> evaluateConstant(TokenSpan tokens, const ValueLookup& lookUp) {
    return Evaluator(tokens, lookUp, 0).whole();
}

} // namespace kpad::host
