#include "core/config/array_source.h"
#include "core/config/variables.h"
#include "tests/support/catch.h"

#include <cmath>
#include <numeric>

namespace kpad::test {
namespace {

const Variables& vars() {
    static const Variables values{{"n", Number::ofSigned(10)}, {"min", Number::ofSigned(3)}};
    return values;
}

template <class T>
std::vector<T> filled(ElementType type, const std::string& expression, std::size_t count, std::uint64_t seed = 1) {
    std::vector<T> values(count);
    fillBuffer({.form = {type, {count}}, .source = {.expression = expression, .seed = seed}},
               std::as_writable_bytes(std::span(values)));
    return values;
}

} // namespace

TEST_CASE("expressions follow C", "[expression]") {
    const auto [text, value] =
        GENERATE(table<std::string, std::string>({{"1 + 2 * 3", "7"},
                                                  {"-7 / 2", "-3"},
                                                  {"-7 % 2", "-1"},
                                                  {"7 / 2.0", "3.5"},
                                                  {"1 << 2 + 1", "8"},
                                                  {"6 & 3 == 3", "0"},
                                                  {"1 | 2 ^ 3 & 4", "3"},
                                                  {"!n + ~0", "-1"},
                                                  {"1 < 2 < 1", "0"},
                                                  {"0 ? 1 : n > 5 ? 2 : 3", "2"},
                                                  {"1 ? 1 : 2.5", "1.0"},
                                                  {"2 && 0.5 || 0", "1"},
                                                  {"-8 >> 1", "-4"},
                                                  {"10 - 4 - 3", "3"},
                                                  {"true + true", "2"},
                                                  {"1e6", "1000000.0"},
                                                  {"0x1e+1", "31"},
                                                  {"cdiv(n, 4)", "3"},
                                                  {"cdiv(-7, 2)", "-3"},
                                                  {"cdiv(1e3, 256)", "4"},
                                                  {"min(min, n)", "3"},
                                                  {"pow(2, 10)", "1024.0"},
                                                  {"9223372036854775807 + 1", "-9223372036854775808"},
                                                  {"-9223372036854775808 / -1", "-9223372036854775808"},
                                                  {"0xffffffffffffffff", "18446744073709551615"},
                                                  {"0 && 1 / 0", "0"},
                                                  {"n ? 1 : 1 / 0", "1"}}));
    CAPTURE(text);
    CHECK(evaluate(text, vars()).text() == value);
}

TEST_CASE("a wrong expression says what is wrong", "[expression]") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({{"", "is needed"},
                                                                         {"1 +", "ends where"},
                                                                         {"(1", "')'"},
                                                                         {"2 n", "'n' stands where an operator"},
                                                                         {"N", "Did you mean 'n'"},
                                                                         {"sqr(2)", "Did you mean 'sqrt'"},
                                                                         {"cdiv(1)", "takes 2 arguments"},
                                                                         {"n / 0", "divides by zero"},
                                                                         {"1.5 << 1", "needs integers"},
                                                                         {"99999999999999999999", "does not fit"},
                                                                         {"12abc", "not a number"},
                                                                         {"i", "no var 'i'"},
                                                                         {"uniform(0, 1)", "only to fill"}}));
    CHECK_THROWS_WITH(evaluate(text, vars()), says(cause));
}

TEST_CASE("nesting is allowed to 1000 levels, and a long sum is no nesting", "[expression]") {
    const auto nested = [](std::size_t depth) { return std::string(depth, '(') + "1" + std::string(depth, ')'); };
    CHECK(evaluate(nested(1000), {}).bits == 1);
    CHECK_THROWS_WITH(evaluate(nested(1001), {}), says("1000 levels"));
    CHECK_THROWS_WITH(evaluate(std::string(100000, '-') + "1", {}), says("1000 levels"));
    std::string sum = "0";
    for (int i = 0; i < 50000; ++i)
        sum += "+1";
    CHECK(evaluate(sum, {}).bits == 50000);
}

TEST_CASE("vars may use each other in any order, but not in a circle", "[expression]") {
    FieldReport report;
    CHECK(evaluateVariables({{"a", "b * 2"}, {"b", "c + step"}, {"c", "4"}}, 1, report).at("a").bits == 10);
    evaluateVariables({{"a", "b"}, {"b", "a"}}, 0, report);
    CHECK_THAT(report.text(), says("vars.a") && says("circle"));
}

TEST_CASE("a fill converts as a C cast does", "[expression]") {
    CHECK(filled<std::uint8_t>(ElementType::U8, "254 + i", 4) == std::vector<std::uint8_t>{254, 255, 0, 1});
    CHECK(filled<std::int32_t>(ElementType::I32, "i * 0.9 - 1.5", 4) == std::vector{-1, 0, 0, 1});
    CHECK(filled<std::uint8_t>(ElementType::Bool, "i * 0.5", 3) == std::vector<std::uint8_t>{0, 1, 1});
    CHECK(filled<std::uint16_t>(ElementType::BF16, "i", 3) == std::vector<std::uint16_t>{0, 0x3f80, 0x4000});
    CHECK(filled<std::int32_t>(ElementType::I32, "i ? 6 / i : -1", 4) == std::vector{-1, 6, 3, 2});
    CHECK_THROWS_WITH(filled<float>(ElementType::F32, "1 / (i - 700)", 1000), says("at i = 700"));
}

TEST_CASE("random fills are seeded, and have the distribution that they name", "[expression]") {
    constexpr std::size_t kCount = 100000;
    const auto uniform = filled<double>(ElementType::F64, "uniform(2, 4)", kCount);
    CHECK(uniform == filled<double>(ElementType::F64, "uniform(2, 4)", kCount));
    CHECK(uniform != filled<double>(ElementType::F64, "uniform(2, 4)", kCount, 2));
    CHECK((std::ranges::min(uniform) >= 2 && std::ranges::max(uniform) < 4));
    CHECK(std::fabs(std::accumulate(uniform.begin(), uniform.end(), 0.0) / kCount - 3) < 0.01);

    const auto normal = filled<double>(ElementType::F64, "normal(0, 2)", kCount);
    CHECK(std::fabs(std::inner_product(normal.begin(), normal.end(), normal.begin(), 0.0) / kCount - 4) < 0.1);
    const auto dice = filled<std::int32_t>(ElementType::I32, "randint(-1, 3)", 1000);
    CHECK(std::set(dice.begin(), dice.end()) == std::set{-1, 0, 1, 2});
}

} // namespace kpad::test
