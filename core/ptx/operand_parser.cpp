#include "core/ptx/operand_parser.h"

#include "core/base/text.h"

#include <bit>
#include <charconv>

namespace kpad::ptx {
namespace {

constexpr std::uint64_t kWarpSize = 32;

template <class T, class... Base>
bool readAll(std::string_view text, T& value, Base... base) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
    return error == std::errc() && end == text.data() + text.size();
}

std::optional<Literal> readNumber(std::string_view text) {
    const std::string prefix = lowerCase(text.substr(0, 2));
    Literal literal;
    bool valid = false;
    if (prefix == "0f" || prefix == "0d") {
        literal.kind = prefix == "0f" ? Literal::Kind::Single : Literal::Kind::Double;
        valid = readAll(text.substr(2), literal.bits, 16);
    } else if (prefix != "0x" && text.find_first_of(".eE") != std::string_view::npos) {
        double value = 0;
        valid = readAll(text, value);
        literal = {Literal::Kind::Double, std::bit_cast<std::uint64_t>(value)};
    } else {
        if (text.ends_with('U'))
            text.remove_suffix(1);
        if (prefix == "0x" || prefix == "0b")
            valid = readAll(text.substr(2), literal.bits, prefix == "0x" ? 16 : 2);
        else
            valid = readAll(text, literal.bits, text.starts_with('0') ? 8 : 10);
    }
    return valid ? std::optional(literal) : std::nullopt;
}

Literal negative(Literal value) {
    switch (value.kind) {
    case Literal::Kind::Integer: return {value.kind, 0 - value.bits};
    case Literal::Kind::Single: return {value.kind, value.bits ^ (1U << 31)};
    default: return {value.kind, value.bits ^ (1ULL << 63)};
    }
}

struct BinaryOperator {
    std::string_view name;
    int precedence;
    std::uint64_t (*apply)(std::uint64_t, std::uint64_t);
};

using U = std::uint64_t;
using S = std::int64_t;
constexpr BinaryOperator kOperators[] = {
    {"|", 1, [](U a, U b) { return a | b; }},
    {"^", 2, [](U a, U b) { return a ^ b; }},
    {"&", 3, [](U a, U b) { return a & b; }},
    {"<<", 4, [](U a, U b) { return a << (b & 63); }},
    {">>", 4, [](U a, U b) { return U(S(a) >> (b & 63)); }},
    {"+", 5, [](U a, U b) { return a + b; }},
    {"-", 5, [](U a, U b) { return a - b; }},
    {"*", 6, [](U a, U b) { return a * b; }},
    {"/", 6, [](U a, U b) { return S(b) == -1 ? 0 - a : U(S(a) / S(b)); }},
    {"%", 6, [](U a, U b) { return a % b; }},
};

class OperandParser {
public:
    explicit OperandParser(TokenStream& tokens) : m_tokens(tokens) {}

    Literal constant(int depth) { return continued(unary(depth), 0, depth); }

    Operand operand(int depth) {
        checkDepth(depth);
        if (m_tokens.accept("["))
            return group(Operand::Kind::Address, "]", depth);
        if (m_tokens.accept("{"))
            return group(Operand::Kind::Vector, "}", depth);
        if (m_tokens.accept("(")) {
            Operand list = group(Operand::Kind::List, ")", depth);
            // Only a call has lists, and a decoder takes a lone number in brackets for either.
            if (list.elements.size() == 1 && list.elements[0].kind == Operand::Kind::Number)
                return number(continued(list.elements[0].literal, 0, depth));
            return list;
        }
        const bool minus = m_tokens.accept("-");
        const bool inverted = !minus && m_tokens.accept("!");
        if (m_tokens.at(Token::Kind::Word) && !m_tokens.at("WARP_SZ"))
            return named(minus || inverted, depth);
        const Literal value = unary(depth);
        if (inverted)
            return number({.bits = value.bits == 0 ? 1U : 0U});
        return number(continued(minus ? negative(value) : value, 0, depth));
    }

private:
    static Operand number(Literal value) { return {.kind = Operand::Kind::Number, .literal = value}; }

    void checkDepth(int depth) const {
        if (depth > kMaxNesting)
            throw SyntaxError(m_tokens.peek().line, fmt::format("An operand nests more than {} deep.", kMaxNesting));
    }

    Operand named(bool negated, int depth) {
        Operand result{.name = std::string(m_tokens.take().text), .negated = negated};
        if (m_tokens.at("+") || m_tokens.at("-"))
            result.literal = continued({}, 0, depth);
        return paired(std::move(result), depth);
    }

    Operand paired(Operand first, int depth) {
        if (!m_tokens.accept("|"))
            return first;
        return {.kind = Operand::Kind::Pair, .elements = {std::move(first), operand(depth + 1)}};
    }

    Operand group(Operand::Kind kind, std::string_view closer, int depth) {
        Operand result{.kind = kind};
        if (!m_tokens.at(closer)) {
            do
                result.elements.push_back(operand(depth + 1));
            while (m_tokens.accept(","));
        }
        m_tokens.expect(closer);
        return kind == Operand::Kind::Vector ? paired(std::move(result), depth) : result;
    }

    Literal unary(int depth) {
        checkDepth(depth);
        if (m_tokens.accept("-"))
            return negative(unary(depth + 1));
        if (m_tokens.accept("+"))
            return unary(depth + 1);
        if (m_tokens.accept("~"))
            return {.bits = ~unary(depth + 1).bits};
        if (m_tokens.accept("WARP_SZ"))
            return {.bits = kWarpSize};
        if (m_tokens.accept("(")) {
            const Literal inner = constant(depth + 1);
            m_tokens.expect(")");
            return inner;
        }
        const auto value = m_tokens.at(Token::Kind::Number) ? readNumber(m_tokens.peek().text) : std::nullopt;
        if (!value)
            throw m_tokens.unexpected("a number");
        m_tokens.take();
        return *value;
    }

    /// Applies to `left` the operators that follow and bind more tightly than `floor`.
    Literal continued(Literal left, int floor, int depth) {
        for (;;) {
            const BinaryOperator* op = findNamed(kOperators, m_tokens.peek().text);
            if (!op || op->precedence <= floor)
                return left;
            const int line = m_tokens.take().line;
            const Literal right = continued(unary(depth + 1), op->precedence, depth + 1);
            if (left.kind != Literal::Kind::Integer || right.kind != Literal::Kind::Integer)
                throw SyntaxError(line, "Constant expressions are read only for integers.");
            if (right.bits == 0 && (op->name == "/" || op->name == "%"))
                throw SyntaxError(line, "A constant expression divides by zero.");
            left.bits = op->apply(left.bits, right.bits);
        }
    }

    TokenStream& m_tokens;
};

} // namespace

Literal parseConstant(TokenStream& tokens) {
    return OperandParser(tokens).constant(0);
}

std::uint64_t parseWhole(TokenStream& tokens, std::uint64_t largest) {
    const auto value = tokens.at(Token::Kind::Number) ? readNumber(tokens.peek().text) : std::nullopt;
    if (!value || value->kind != Literal::Kind::Integer || value->bits > largest)
        throw tokens.unexpected(fmt::format("a whole number up to {}", largest));
    tokens.take();
    return value->bits;
}

Operand parseOperand(TokenStream& tokens) {
    return OperandParser(tokens).operand(0);
}

} // namespace kpad::ptx
