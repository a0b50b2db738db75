#include "core/expression/steps.h"

#include "core/base/basics.h"
#include "core/base/text.h"

#include <cmath>
#include <numbers>

namespace kpad::expression {
namespace {

using S = std::int64_t;
using U = std::uint64_t;
using Result = Operation::Result;

template <class T, class Rule>
void applyRule(U* a, [[maybe_unused]] const U* b, [[maybe_unused]] const U* c, std::size_t count) {
    const auto bitsOf = []<class R>(R value) {
        if constexpr (std::is_floating_point_v<R>)
            return std::bit_cast<U>(value);
        else
            return static_cast<U>(value);
    };
    for (std::size_t i = 0; i < count; ++i) {
        if constexpr (std::is_invocable_v<Rule, T>)
            a[i] = bitsOf(Rule()(std::bit_cast<T>(a[i])));
        else if constexpr (std::is_invocable_v<Rule, T, T>)
            a[i] = bitsOf(Rule()(std::bit_cast<T>(a[i]), std::bit_cast<T>(b[i])));
        else
            a[i] = bitsOf(Rule()(std::bit_cast<T>(a[i]), std::bit_cast<T>(b[i]), std::bit_cast<T>(c[i])));
    }
}

template <class T, class Rule>
constexpr Apply on(Rule /*rule*/) {
    return applyRule<T, Rule>;
}

/// Signed integers take the unsigned rule, so that they wrap.
template <class Rule>
constexpr Operation wrapping(std::string_view name, int precedence, Rule rule) {
    return {name, 2, on<U>(rule), on<U>(rule), on<double>(rule), Result::Promoted, precedence};
}

template <class Rule>
constexpr Operation bitwise(std::string_view name, int precedence, Rule rule) {
    return {name, 2, on<S>(rule), on<U>(rule), nullptr, Result::Promoted, precedence};
}

template <class Rule>
constexpr Operation comparison(std::string_view name, int precedence, Rule rule) {
    return {name, 2, on<S>(rule), on<U>(rule), on<double>(rule), Result::Integer, precedence};
}

template <class Rule>
constexpr Operation anyKind(std::string_view name, std::size_t arity, Rule rule) {
    return {name, arity, on<S>(rule), on<U>(rule), on<double>(rule)};
}

template <class Rule>
constexpr Operation maths(std::string_view name, Rule rule) {
    return {name, std::is_invocable_v<Rule, double> ? 1U : 2U, nullptr, nullptr, on<double>(rule), Result::Real};
}

template <class Rule, class RealRule>
constexpr Operation division(std::string_view name, int precedence, Result result, Rule rule, RealRule realRule) {
    return {name, 2, on<S>(rule), on<U>(rule), on<double>(realRule), result, precedence, true};
}

// A zero divisor is reported by its own step, unless the element is in a branch that is not taken.
constexpr auto kQuotient = []<class T>(T a, T b) {
    return b == 0 ? T(0) : std::is_signed_v<T> && b == T(-1) ? T(0 - U(a)) : a / b;
};
constexpr auto kRemainder = []<class T>(T a, T b) {
    return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? T(0) : a % b;
};
constexpr auto kCeilingQuotient = []<class T>(T a, T b) {
    return kQuotient(a, b) + T(kRemainder(a, b) != 0 && (a > 0) == (b > 0));
};

S toInteger(double value) {
    return static_cast<S>(Number::ofReal(value).truncated());
}

/// In [0, 1), with 24 bits, so that it stays below 1 as an f32 too.
double unitInterval(double randomBits) {
    return static_cast<double>(std::bit_cast<U>(randomBits) >> 40) * 0x1p-24;
}

constexpr auto kNormal = [](double mean, double deviation, double random) {
    const U bits = std::bit_cast<U>(random);
    const double radius = std::sqrt(-2 * std::log(static_cast<double>((bits >> 32) + 1) * 0x1p-32));
    return mean +
           deviation * radius * std::cos(2 * std::numbers::pi * static_cast<double>(bits & 0xffffffff) * 0x1p-32);
};
constexpr auto kRandomInteger = []<class T>(T low, T high, T random) {
    if constexpr (std::is_floating_point_v<T>)
        return high > low + 1 ? U(toInteger(low)) + std::bit_cast<U>(random) % std::max<U>(U(toInteger(high - low)), 1)
                              : U(toInteger(low));
    else
        return high > low ? U(low) + U(random) % (U(high) - U(low)) : U(low);
};

constexpr Operation kOperations[] = {
    bitwise("|", 3, [](auto a, auto b) { return a | b; }),
    bitwise("^", 4, [](auto a, auto b) { return a ^ b; }),
    bitwise("&", 5, [](auto a, auto b) { return a & b; }),
    comparison("==", 6, [](auto a, auto b) { return a == b; }),
    comparison("!=", 6, [](auto a, auto b) { return a != b; }),
    comparison("<", 7, [](auto a, auto b) { return a < b; }),
    comparison("<=", 7, [](auto a, auto b) { return a <= b; }),
    comparison(">", 7, [](auto a, auto b) { return a > b; }),
    comparison(">=", 7, [](auto a, auto b) { return a >= b; }),
    bitwise("<<", 8, [](auto a, auto b) { return U(b) < 64 ? U(a) << b : 0; }),
    bitwise(">>", 8, [](auto a, auto b) { return U(b) < 64 ? a >> b : a >> 63 >> 1; }),
    wrapping("+", 9, [](auto a, auto b) { return a + b; }),
    wrapping("-", 9, [](auto a, auto b) { return a - b; }),
    wrapping("*", 10, [](auto a, auto b) { return a * b; }),
    division("/", 10, Result::Promoted, kQuotient, [](double a, double b) { return a / b; }),
    division("%", 10, Result::Promoted, kRemainder, [](double a, double b) { return std::fmod(a, b); }),
    {"unary -", 1, on<U>([](U a) { return 0 - a; }), nullptr, on<double>([](double a) { return -a; })},
    {"unary ~", 1, on<U>([](U a) { return ~a; }), on<U>([](U a) { return ~a; }), nullptr},
    {"unary !", 1, on<U>([](U a) { return a == 0; }), on<U>([](U a) { return a == 0; }),
     on<double>([](double a) { return a == 0; }), Result::Integer},
    division("cdiv", 0, Result::Integer, kCeilingQuotient,
             [](double a, double b) { return toInteger(std::ceil(a / b)); }),
    anyKind("min", 2, [](auto a, auto b) { return std::min(a, b); }),
    anyKind("max", 2, [](auto a, auto b) { return std::max(a, b); }),
    anyKind("clamp", 3, [](auto a, auto low, auto high) { return std::min(std::max(a, low), high); }),
    {"abs", 1, on<S>([](S a) { return a < 0 ? 0 - U(a) : U(a); }), on<U>([](U a) { return a; }),
     on<double>([](double a) { return std::fabs(a); })},
    {"int", 1, on<U>([](U a) { return a; }), on<U>([](U a) { return a; }),
     on<double>([](double a) { return toInteger(a); }), Result::Integer},
    maths("double", [](double a) { return a; }),
    maths("float", [](double a) { return double{static_cast<float>(a)}; }),
    maths("fabs", [](double a) { return std::fabs(a); }),
    maths("floor", [](double a) { return std::floor(a); }),
    maths("ceil", [](double a) { return std::ceil(a); }),
    maths("round", [](double a) { return std::round(a); }),
    maths("rint", [](double a) { return std::nearbyint(a); }),
    maths("trunc", [](double a) { return std::trunc(a); }),
    maths("sqrt", [](double a) { return std::sqrt(a); }),
    maths("rsqrt", [](double a) { return 1 / std::sqrt(a); }),
    maths("cbrt", [](double a) { return std::cbrt(a); }),
    maths("exp", [](double a) { return std::exp(a); }),
    maths("exp2", [](double a) { return std::exp2(a); }),
    maths("expm1", [](double a) { return std::expm1(a); }),
    maths("log", [](double a) { return std::log(a); }),
    maths("log2", [](double a) { return std::log2(a); }),
    maths("log10", [](double a) { return std::log10(a); }),
    maths("log1p", [](double a) { return std::log1p(a); }),
    maths("sin", [](double a) { return std::sin(a); }),
    maths("cos", [](double a) { return std::cos(a); }),
    maths("tan", [](double a) { return std::tan(a); }),
    maths("asin", [](double a) { return std::asin(a); }),
    maths("acos", [](double a) { return std::acos(a); }),
    maths("atan", [](double a) { return std::atan(a); }),
    maths("sinh", [](double a) { return std::sinh(a); }),
    maths("cosh", [](double a) { return std::cosh(a); }),
    maths("tanh", [](double a) { return std::tanh(a); }),
    maths("erf", [](double a) { return std::erf(a); }),
    maths("pow", [](double a, double b) { return std::pow(a, b); }),
    maths("atan2", [](double a, double b) { return std::atan2(a, b); }),
    maths("hypot", [](double a, double b) { return std::hypot(a, b); }),
    maths("fmod", [](double a, double b) { return std::fmod(a, b); }),
    maths("fmin", [](double a, double b) { return std::fmin(a, b); }),
    maths("fmax", [](double a, double b) { return std::fmax(a, b); }),
    {.name = "uniform",
     .arity = 2,
     .forReal =
         on<double>([](double low, double high, double random) { return low + (high - low) * unitInterval(random); }),
     .result = Result::Real,
     .isRandom = true},
    {.name = "normal", .arity = 2, .forReal = on<double>(kNormal), .result = Result::Real, .isRandom = true},
    {"randint", 2, on<S>(kRandomInteger), on<U>(kRandomInteger), on<double>(kRandomInteger), Result::Integer, 0, false,
     true},
};

} // namespace

const Operation* findOperation(std::string_view name) {
    return findNamed(kOperations, name);
}

std::vector<std::string> functionNames() {
    std::vector<std::string> names;
    for (const Operation& operation : kOperations)
        if (isIdentifier(operation.name))
            names.emplace_back(operation.name);
    return names;
}

Apply conversionToReal(Number::Kind from) {
    constexpr auto kConvert = [](auto a) { return static_cast<double>(a); };
    return from == Number::Kind::Signed ? on<S>(kConvert) : on<U>(kConvert);
}

Apply truthTest(Number::Kind of) {
    constexpr auto kTest = [](auto a) { return a != 0; };
    return of == Number::Kind::Real ? on<double>(kTest) : on<U>(kTest);
}

Apply selection() {
    return on<U>([](U condition, U chosen, U other) { return condition != 0 ? chosen : other; });
}

} // namespace kpad::expression
