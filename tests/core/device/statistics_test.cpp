#include "core/device/timing/statistics.h"
#include "tests/support/catch.h"

#include <cmath>
#include <numeric>
#include <random>

namespace kpad::test {
namespace {

using namespace measure;

/// Skewed, with rare long samples, as times are. Its median is within 0.1% of `typical`.
std::vector<double> timesAround(double typical, double noise, std::size_t count, std::mt19937& random) {
    std::lognormal_distribution<double> factor(0, noise);
    std::vector<double> times(count);
    for (double& time : times)
        time = typical * factor(random) * (random() % 100 == 0 ? 5 : 1);
    return times;
}

} // namespace

TEST_CASE("the median's interval is the one that the binomial table gives", "[measure]") {
    const auto [count, low, high] =
        GENERATE(table<std::size_t, double, double>({{10, 2, 9}, {20, 6, 15}, {100, 40, 61}}));
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const TimeSummary centre = summarizeTimes(values);
    CHECK(std::vector{centre.median, centre.low, centre.high, centre.spread} ==
          std::vector{double(count + 1) / 2, low, high, double(count - 1) / 2});
}

TEST_CASE("sampling stops when the noise settles or at the cap, and never before ten samples", "[measure]") {
    std::mt19937 random(1);
    const StopRule rule;
    CHECK_FALSE(rule.reasonToStop(std::vector(9, 1.0), 1e6));
    CHECK_FALSE(rule.reasonToStop(std::vector(99, 1.0), 10));
    CHECK(rule.reasonToStop(std::vector(10, 1.0), 300) == "the noise settled");
    const auto noisy = timesAround(1, 0.2, 50, random);
    CHECK_FALSE(rule.reasonToStop(noisy, 1900));
    CHECK_THAT(rule.reasonToStop(noisy, 2000).value_or(""), says("time ran out"));
    CHECK_FALSE(StopRule::thorough().reasonToStop(noisy, 2000));
}

TEST_CASE("a warm-up goes on while the times fall", "[measure]") {
    CHECK_FALSE(hasStoppedDrifting(std::vector{10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0}));
    CHECK(hasStoppedDrifting(std::vector{9.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 7.0, 1.0, 1.0, 1.0}));
}

TEST_CASE("equal kernels cannot be told apart, and 3% can", "[measure]") {
    std::mt19937 random(2);
    std::array<int, 3> right{};
    for (int trial = 0; trial < 100; ++trial) {
        const auto baseline = timesAround(0.03, 0.02, 200, random);
        right[0] += judge(timesAround(0.03, 0.02, 200, random), baseline).verdict == TimeComparison::Verdict::CannotTell
                        ? 1
                        : 0;
        right[1] +=
            judge(timesAround(0.0291, 0.02, 200, random), baseline).verdict == TimeComparison::Verdict::Faster ? 1 : 0;
        right[2] +=
            judge(timesAround(0.0309, 0.02, 200, random), baseline).verdict == TimeComparison::Verdict::Slower ? 1 : 0;
    }
    CHECK(judge(std::vector(99, 0.0122), std::vector(99, 0.0125), 2).verdict == TimeComparison::Verdict::CannotTell);
    CHECK(right == std::array{100, 100, 100});
    CHECK(judge(timesAround(1.03, 0.5, 10, random), timesAround(1, 0.5, 10, random)).verdict ==
          TimeComparison::Verdict::CannotTell);
}

} // namespace kpad::test
