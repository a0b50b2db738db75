#include "core/device/timing/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>

namespace kpad::measure {
namespace {

constexpr double kTickMs = 32e-6;

double quantile(const std::vector<double>& sorted, double share) {
    const double place = share * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - static_cast<double>(below));
}

} // namespace

TimeSummary summarizeTimes(std::span<const double> values) {
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    // The number of values below the median is binomial, with a deviation of √n / 2.
    const auto count = static_cast<double>(sorted.size());
    const auto outside = static_cast<std::size_t>(std::max((count - 1) / 2 - 0.98 * std::sqrt(count), 0.0));
    return {quantile(sorted, 0.5),
            sorted[outside],
            sorted[sorted.size() - 1 - outside],
            quantile(sorted, 0.75) - quantile(sorted, 0.25),
            sorted.front(),
            sorted.back()};
}

bool hasStoppedDrifting(std::span<const double> milliseconds) {
    constexpr std::size_t kWindow = 5;
    if (milliseconds.size() < 2 * kWindow)
        return false;
    const double latest = summarizeTimes(milliseconds.last(kWindow)).median;
    const double earlier = summarizeTimes(milliseconds.last(2 * kWindow).first(kWindow)).median;
    return std::abs(latest - earlier) <= std::max(0.02 * latest, 10 * kTickMs);
}

std::optional<std::string> StopRule::reasonToStop(std::span<const double> values, double elapsedMs) const {
    if (values.size() < kLeastSamples || elapsedMs < leastMs)
        return std::nullopt;
    if (const TimeSummary centre = summarizeTimes(values);
        centre.high - centre.low <= 2 * precision * centre.median + kTickMs)
        return "the noise settled";
    if (values.size() >= kMostSamples)
        return "there were enough samples";
    return elapsedMs >= capMs ? std::optional<std::string>("time ran out before the noise settled") : std::nullopt;
}

std::string_view TimeComparison::verdictName() const {
    return std::array{"cannot tell", "faster", "slower"}.at(static_cast<std::size_t>(verdict));
}

std::string TimeComparison::text() const {
    return fmt::format("{}: {:.3f}× the baseline's time ({:.3f} to {:.3f})", verdictName(), ratio.median, ratio.low,
                       ratio.high);
}

std::vector<double> ratiosOf(std::span<const double> candidate, std::span<const double> baseline) {
    std::vector<double> ratios(candidate.size());
    std::ranges::transform(candidate, baseline, ratios.begin(),
                           [](double a, double b) { return std::max(a, kTickMs) / std::max(b, kTickMs); });
    return ratios;
}

TimeComparison judge(std::span<const double> candidate, std::span<const double> baseline, std::uint64_t launches) {
    constexpr double kLuckMs = 300e-6;
    const TimeSummary ratio = summarizeTimes(ratiosOf(candidate, baseline));
    const double margin = 1 + std::max(0.01, kLuckMs * static_cast<double>(launches) /
                                                 std::max(summarizeTimes(baseline).median, kTickMs));
    using enum TimeComparison::Verdict;
    return {ratio.low > margin ? Slower : ratio.high < 1 / margin ? Faster : CannotTell, ratio};
}

} // namespace kpad::measure
