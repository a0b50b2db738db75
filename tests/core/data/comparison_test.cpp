#include "core/data/comparison.h"
#include "tests/support/catch.h"

#include <cmath>
#include <numeric>
#include <random>

namespace kpad::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;

/// `got` is first rounded to the type, as a kernel would leave it.
Verdict compare(ElementType type, const Values& got, const Values& want, std::optional<Tolerance> tolerance = {}) {
    Bytes stored(got.size() * sizeOf(type));
    for (std::size_t i = 0; i < got.size(); ++i)
        storeElement(type, &stored[i * sizeOf(type)], Number::ofReal(got[i]));
    return compareArrays({type, stored}, ArrayView{F64, std::as_bytes(std::span(want))},
                         tolerance.value_or(Tolerance::defaultFor(type)));
}

template <class Rule>
Values valuesOf(std::size_t count, const Rule& rule) {
    Values values;
    for (std::size_t i = 0; i < count; ++i)
        values.push_back(rule(i));
    return values;
}

} // namespace

TEST_CASE("a comparison takes NaN for NaN and -0 for 0, and an infinity only for itself", "[expect]") {
    CHECK(compare(F64, {NAN, -0.0, HUGE_VAL}, {NAN, 0.0, HUGE_VAL}, Tolerance()).holds());
    CHECK(compare(F64, {1e308, HUGE_VAL, NAN}, {HUGE_VAL, -HUGE_VAL, 1}, Tolerance{1e9, 1e9}).mismatches == 3);
}

TEST_CASE("a verdict gives the worst mismatch, the largest error and the tolerance", "[expect]") {
    const Verdict verdict = compare(F64, {1005, 3, 1.5, 10.05}, {1000, 1, 1, 10}, Tolerance{0.01, 0});
    CHECK(verdict.text("y", {F64, {2, 2}}) == "y differs in 2 of 4 elements; the worst is y[1] at [0, 1]: got 3, "
                                              "expected 1; largest error 5, tolerance rtol 0.01 and atol 0");
    CHECK(compare(F32, {8, 8.00006103515625}, {8, 8}).text("y", {F32, {2}}) ==
          "y matches: largest error 6.1e-05, tolerance rtol 1e-05 and atol 8e-05");
}

TEST_CASE("a wanted value is rounded to the buffer's type, unless it overflows it", "[expect]") {
    CHECK(compare(F32, {0.1}, {0.1}, Tolerance()).holds());
    CHECK_FALSE(compare(F32, {HUGE_VAL}, {1e39}).holds());
    CHECK(compare(E4M3, {448}, {450}, Tolerance()).holds());
    CHECK_FALSE(compare(E4M3, {448}, {1e6}).holds());
    CHECK_FALSE(compare(E4M3, {448}, {500}).holds());
    CHECK_FALSE(compare(E5M2, {57344}, {65000}).holds());
}

TEST_CASE("integers compare exactly, however large", "[expect]") {
    const std::array<std::int64_t, 2> values{(1LL << 60) + 1, 1LL << 60};
    const auto bytes = std::as_bytes(std::span(values));
    CHECK_FALSE(compareArrays({I64, bytes.first(8)}, ArrayView{I64, bytes.last(8)}, {1, 1}).holds());
}

TEST_CASE("by default a rounded result matches, and zeros or a result a quarter off do not", "[expect]") {
    const ElementType type = GENERATE(F64, F32, F16, BF16, E4M3, E5M2);
    const bool isWide = type == F64 || type == F32 || type == BF16;
    const double scale = GENERATE_COPY(1.0, 1.0 / 32, 100.0, isWide ? 1e-20 : 0.3, isWide ? 1e20 : 1.75);
    const bool isConstant = GENERATE(false, true);
    CAPTURE(type, scale, isConstant);
    const Values want = valuesOf(200, [&](std::size_t i) { return scale * (isConstant ? 1 : std::sin(i)); });
    const auto times = [&](double factor) {
        return valuesOf(want.size(), [&](std::size_t i) { return factor * want[i]; });
    };
    CHECK(compare(type, want, want).holds());
    for (const double factor : {0.0, 0.75, 1.25})
        CHECK_FALSE(compare(type, times(factor), want).holds());
}

TEST_CASE("zeros do not match values that are all too small for the type", "[expect]") {
    CHECK_FALSE(compare(E4M3, Values(8), Values(8, 1.0 / 4096)).holds());
    CHECK(compare(E4M3, {1, 0}, {1, 1.0 / 4096}).holds());
}

TEST_CASE("by default noise at a zero among larger values matches", "[expect]") {
    const auto [type, size, noise] = GENERATE(table<ElementType, double, double>(
        {{F32, 1, 1e-7}, {F32, 1e6, 0.1}, {F32, 1e-9, 1e-16}, {F64, 1e3, 1e-13}, {F16, 1, 2e-4}, {BF16, 100, 0.2}}));
    const std::size_t period = GENERATE(2, 500);
    CAPTURE(type, size, period);
    const auto spikes = [&](double between) {
        return valuesOf(1000, [&, height = size](std::size_t i) { return i % period == 0 ? height : between; });
    };
    CHECK(compare(type, spikes(noise), spikes(0)).holds());
    CHECK_FALSE(compare(type, spikes(size / 10), spikes(0)).holds());
}

TEST_CASE("by default large values hide no error among the small ones", "[expect]") {
    const Values ramp = valuesOf(1 << 20, [](std::size_t i) { return 3.0 * static_cast<double>(i); });
    CHECK_FALSE(compare(F32, valuesOf(ramp.size(), [&](std::size_t i) { return ramp[i] + 1; }), ramp).holds());
    const auto distances = [](double near) {
        return valuesOf(256, [=](std::size_t i) { return i % 50 == 0 ? near : 1e30; });
    };
    CHECK(compare(F32, distances(8), distances(7)).mismatches == 6);
    CHECK(compare(BF16, {0.9, 0, 0, 0}, {0.9, 1e-3, 2e-3, 3e-3}).mismatches == 3);
}

TEST_CASE("by default many small values that are off in one way are no rounding noise", "[expect]") {
    const auto [type, large, period] =
        GENERATE(table<ElementType, double, std::size_t>({{F32, 1e7, 1}, {F32, 1e7, 4}, {BF16, 900, 4}}));
    const double scale = GENERATE(1.0, 1e-7);
    const double factor = GENERATE(0.0, 1.25, -2.0);
    CAPTURE(type, period, scale, factor);
    const auto values = [&, large = large, period = period](double times) {
        return valuesOf(1024, [&](std::size_t i) {
            return scale * (2 + std::sin(i)) * (i % period == 0 && i != 500 ? times / 4 : large);
        });
    };
    CHECK(compare(type, values(1), values(1)).holds());
    CHECK(compare(type, values(factor), values(1)).mismatches == 1024 / period - 1);
}

TEST_CASE("by default a reference's own noise at its zeros matches", "[expect]") {
    std::mt19937 random(1);
    const auto identity = [&](double noise) {
        return valuesOf(1024,
                        [&](std::size_t i) { return i % 33 == 0 ? 1 : noise * std::normal_distribution()(random); });
    };
    CHECK(compare(F32, identity(GENERATE(0.0, 1e-7)), identity(GENERATE(1e-16, 1e-7))).holds());
}

TEST_CASE("by default a long sum matches when it is taken in another order", "[expect]") {
    std::mt19937 random(1);
    Values forwards;
    Values backwards;
    for (int row = 0; row < 256; ++row) {
        std::vector<float> terms(1024);
        std::ranges::generate(terms, [&] { return std::uniform_real_distribution<float>(-1e4, 1e4)(random); });
        forwards.push_back(std::accumulate(terms.begin(), terms.end(), 0.0F));
        backwards.push_back(std::accumulate(terms.rbegin(), terms.rend(), 0.0F));
    }
    const Verdict verdict = compare(F32, forwards, backwards);
    CHECK(verdict.holds());
    CHECK(verdict.largestError > 0.01);
}

} // namespace kpad::test
