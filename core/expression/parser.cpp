#include "core/expression/expression.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>
#include <cmath>
#include <numbers>

namespace kpad {
namespace {

using expression::Operation;
using expression::Step;
using Kind = Number::Kind;

bool startsNumber(std::string_view text) {
    return !text.empty() && (isDigit(text[0]) || (text.size() > 1 && text[0] == '.' && isDigit(text[1])));
}

/// Removes the next token from `text`. It is empty at the end.
std::string_view takeToken(std::string_view& text) {
    constexpr std::array kPairs{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    text = trim(text);
    const bool isNumber = startsNumber(text);
    const bool hasExponent = isNumber && lowerCase(text.substr(0, 2)) != "0x";
    const auto continues = [&](std::size_t at) {
        const char c = text[at];
        const bool isSign = (c == '+' || c == '-') && at > 0 && (text[at - 1] == 'e' || text[at - 1] == 'E');
        return isIdentifierCharacter(c) || (c & 0x80) != 0 || (isNumber && c == '.') || (hasExponent && isSign);
    };
    std::size_t length = 0;
    while (length < text.size() && continues(length))
        ++length;
    if (length == 0)
        length = contains(kPairs, text.substr(0, 2)) ? 2 : 1;
    const std::string_view token = text.substr(0, length);
    text.remove_prefix(token.size());
    return token;
}

const Variables& constants() {
    static const Variables values{{"true", Number::ofSigned(1)},
                                  {"false", Number::ofSigned(0)},
                                  {"pi", Number::ofReal(std::numbers::pi)},
                                  {"inf", Number::ofReal(HUGE_VAL)},
                                  {"nan", Number::ofReal(std::nan(""))}};
    return values;
}

} // namespace

/// Precedence climbing that emits steps as it goes. Each value's kind is known as soon as it is parsed.
class ExpressionParser {
public:
    ExpressionParser(std::string_view text, const Variables& variables, Expression& result)
        : m_text(text), m_rest(text), m_token(takeToken(m_rest)), m_variables(variables), m_result(result) {}

    void parse() {
        if (m_token.empty())
            throw badInput("A number or an expression is needed.");
        conditional();
        if (!m_token.empty())
            throw unexpected("an operator");
        m_result.m_kind = m_kinds.front();
    }

private:
    Error unexpected(std::string_view wanted) const {
        if (m_token.empty())
            return badInput("'{}' ends where {} should follow.", excerpt(m_text), wanted);
        return badInput("In '{}', '{}' stands where {} should.", excerpt(m_text), excerpt(m_token), wanted);
    }

    std::string_view take() { return std::exchange(m_token, takeToken(m_rest)); }

    bool accept(std::string_view token) { return m_token == token && !take().empty(); }

    void expect(std::string_view token) {
        if (!accept(token))
            throw unexpected(fmt::format("'{}'", token));
    }

    void nested(void (ExpressionParser::*rule)()) {
        if (++m_depth > kMaxExpressionDepth)
            throw badInput("The expression nests more than {} levels deep.", kMaxExpressionDepth);
        (this->*rule)();
        --m_depth;
    }

    std::size_t top() const { return m_kinds.size() - 1; }
    void emit(Step step) { m_result.m_steps.push_back(step); }
    void apply(expression::Apply function, std::size_t slot) {
        emit({.kind = Step::Kind::Operate, .slot = slot, .apply = function});
    }

    void push(Step::Kind step, Number value) {
        m_kinds.push_back(value.kind);
        m_result.m_slots = std::max(m_result.m_slots, m_kinds.size());
        emit({step, top(), value.bits});
    }

    void testTruth() {
        apply(expression::truthTest(m_kinds.back()), top());
        m_kinds.back() = Kind::Signed;
    }

    /// Converts the values from slot `first` on to their common kind, or to `least` if that is higher.
    Kind promote(std::size_t first, Kind least) {
        const Kind common = std::max(least, std::ranges::max(std::span(m_kinds).subspan(first)));
        for (std::size_t slot = first; slot < m_kinds.size(); ++slot)
            if (common == Kind::Real && m_kinds[slot] != Kind::Real)
                apply(expression::conversionToReal(m_kinds[slot]), slot);
        return common;
    }

    void replaceFrom(std::size_t first, Kind result) {
        m_kinds.resize(first);
        m_kinds.push_back(result);
    }

    void applyOperation(const Operation& operation) {
        const std::size_t first = m_kinds.size() - operation.arity;
        Kind kind = promote(first, operation.forSigned ? Kind::Signed : Kind::Real);
        if (kind == Kind::Unsigned && !operation.forUnsigned)
            kind = Kind::Signed;
        if (kind == Kind::Real && !operation.forReal)
            throw badInput("In '{}', '{}' needs integers. Convert with int().", excerpt(m_text), operation.name);
        if (operation.divides && kind != Kind::Real)
            emit({Step::Kind::RefuseZero, top()});
        if (operation.isRandom)
            push(Step::Kind::Random, Number::ofUnsigned(m_randomStreams++));
        apply(kind == Kind::Real     ? operation.forReal
              : kind == Kind::Signed ? operation.forSigned
                                     : operation.forUnsigned,
              first);
        replaceFrom(first, operation.result == Operation::Result::Integer ? Kind::Signed : kind);
    }

    void conditional() {
        binary(0);
        if (!accept("?"))
            return;
        testTruth();
        const std::size_t condition = top();
        for (const std::uint64_t taken : {1U, 0U}) {
            emit({Step::Kind::BeginBranch, condition, taken});
            nested(&ExpressionParser::conditional);
            emit({Step::Kind::EndBranch});
            if (taken == 1)
                expect(":");
        }
        const Kind kind = promote(condition + 1, Kind::Signed);
        apply(expression::selection(), condition);
        replaceFrom(condition, kind);
    }

    void binary(int floor) {
        unary();
        for (;;) {
            const Operation* operation = expression::findOperation(m_token);
            const int precedence = m_token == "||" ? 1 : m_token == "&&" ? 2 : operation ? operation->precedence : 0;
            if (precedence <= floor)
                return;
            const std::string_view name = take();
            if (operation) {
                binary(precedence);
                applyOperation(*operation);
                continue;
            }
            testTruth();
            emit({Step::Kind::BeginBranch, top(), name == "&&" ? 1U : 0U});
            binary(precedence);
            emit({Step::Kind::EndBranch});
            testTruth();
            applyOperation(*expression::findOperation(name.substr(1)));
        }
    }

    void unary() {
        if (accept("+")) {
            nested(&ExpressionParser::unary);
        } else if (m_token == "-" || m_token == "~" || m_token == "!") {
            const std::string name = fmt::format("unary {}", take());
            nested(&ExpressionParser::unary);
            applyOperation(*expression::findOperation(name));
        } else if (accept("(")) {
            nested(&ExpressionParser::conditional);
            expect(")");
        } else if (startsNumber(m_token)) {
            push(Step::Kind::Constant, number(take()));
        } else if (isIdentifier(m_token)) {
            const std::string_view name = take();
            accept("(") ? call(name) : accept("[") ? element(name) : variable(name);
        } else {
            throw unexpected("a number or a name");
        }
    }

    Number number(std::string_view token) {
        const std::string text = lowerCase(token);
        const bool isHex = text.starts_with("0x");
        const char* end = text.data() + text.size();
        const bool isReal = !isHex && text.find_first_of(".ef") != std::string::npos;
        const int base = isHex ? 16 : text.starts_with("0b") ? 2 : 10;
        double real = 0;
        std::uint64_t whole = 0;
        const auto [stop, error] = isReal ? std::from_chars(text.data(), end, real)
                                          : std::from_chars(text.data() + (base == 10 ? 0 : 2), end, whole, base);
        const std::string_view suffix(stop, end);
        if (error == std::errc::result_out_of_range)
            throw badInput("{} does not fit in 64 bits.", excerpt(token));
        if (error != std::errc() || suffix.find_first_not_of(isReal ? "f" : "ul") != std::string_view::npos)
            throw badInput("'{}' is not a number.", excerpt(token));
        m_result.m_usesSuffix = m_result.m_usesSuffix || !suffix.empty();
        if (isReal)
            return Number::ofReal(real);
        return {whole > INT64_MAX || contains(suffix, 'u') ? Kind::Unsigned : Kind::Signed, whole};
    }

    void variable(std::string_view name) {
        if (name == "i" && m_result.m_scope == Expression::Scope::PerElement) {
            push(Step::Kind::Index, Number::ofSigned(0));
            return;
        }
        for (const Variables* known : {&m_variables, &constants()}) {
            if (const auto found = known->find(name); found != known->end()) {
                push(Step::Kind::Constant, found->second);
                return;
            }
        }
        if (m_result.m_arrays.contains(name))
            throw badInput("{0} is a buffer. Write {0}[i] for its element.", name);
        if (expression::findOperation(name))
            throw badInput("There is no var '{0}'. To call the function, or to convert, write {0}(x).", name);
        std::vector<std::string> names;
        for (const auto& entry : m_variables)
            names.push_back(entry.first);
        throw badInput("There is no var '{}'.{}", excerpt(name), didYouMean(name, names));
    }

    void element(std::string_view name) {
        const Arrays& arrays = m_result.m_arrays;
        const auto array = arrays.find(name);
        if (array == arrays.end())
            throw arrays.empty() ? badInput("Only an expectation can read a buffer, as {}[...] does.", excerpt(name))
                                 : badInput("There is no buffer '{}'.", excerpt(name));
        nested(&ExpressionParser::conditional);
        expect("]");
        if (m_kinds.back() == Kind::Real)
            throw badInput("In '{}', the index of {} must be an integer. Convert with int().", excerpt(m_text), name);
        emit({Step::Kind::Load, top(), static_cast<std::uint64_t>(std::distance(arrays.begin(), array))});
        m_kinds.back() = isFloating(array->second.type)           ? Kind::Real
                         : array->second.type == ElementType::U64 ? Kind::Unsigned
                                                                  : Kind::Signed;
    }

    void call(std::string_view name) {
        const Operation* function = expression::findOperation(name);
        if (!function)
            throw badInput("There is no function '{}'.{}", excerpt(name),
                           didYouMean(name, expression::functionNames()));
        if (function->isRandom && m_result.m_scope != Expression::Scope::PerElement)
            throw badInput("{}() can be used only to fill a buffer.", name);
        std::size_t count = 0;
        for (bool more = m_token != ")"; more; more = accept(","), ++count)
            nested(&ExpressionParser::conditional);
        expect(")");
        if (count != function->arity)
            throw badInput("{}() takes {}, not {}.", name, countOf(function->arity, "argument"), count);
        applyOperation(*function);
    }

    std::string_view m_text;
    std::string_view m_rest;
    std::string_view m_token;
    const Variables& m_variables;
    Expression& m_result;
    std::vector<Kind> m_kinds; ///< Of the values on the machine's stack at this point.
    int m_depth = 0;
    std::uint64_t m_randomStreams = 0;
};

Expression::Expression(std::string_view text, const Variables& variables, Scope scope, Arrays arrays)
    : m_scope(scope), m_arrays(std::move(arrays)) {
    ExpressionParser(text, variables, *this).parse();
}

std::set<std::string> namesIn(std::string_view text) {
    std::set<std::string> names;
    for (std::string_view token = takeToken(text); !token.empty(); token = takeToken(text))
        if (isIdentifier(token) && !trim(text).starts_with('('))
            names.emplace(token);
    return names;
}

} // namespace kpad
