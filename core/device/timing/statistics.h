#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kpad::measure {

/// The middle of some values, which must not be none.
struct TimeSummary {
    double median = 0;
    double low = 0; ///< The true median lies from here to `high` with 95% confidence, whatever the distribution.
    double high = 0;
    double spread = 0; ///< Between the quartiles.
    double least = 0;
    double most = 0;
};

TimeSummary summarizeTimes(std::span<const double> values);

/// Whether the last five times of a warm-up are like the five before.
bool hasStoppedDrifting(std::span<const double> milliseconds);

/// When to stop taking samples.
struct StopRule {
    static constexpr std::size_t kLeastSamples = 10;
    static constexpr std::size_t kMostSamples = 100'000;

    double precision = 0.005; ///< The half-width of the median's interval that counts as settled, as a share of it.
    double leastMs = 200;
    double capMs = 2000;

    static StopRule thorough() { return {0.001, 2000, 15000}; }

    /// Why to stop, or nothing. `values` are times, or the ratios of pairs of them.
    std::optional<std::string> reasonToStop(std::span<const double> values, double elapsedMs) const;
};

/// How a candidate's time stands to a baseline's, from samples that were taken in pairs.
struct TimeComparison {
    enum class Verdict : std::uint8_t { CannotTell, Faster, Slower };

    Verdict verdict = Verdict::CannotTell;
    TimeSummary ratio; ///< The candidate's time over the baseline's.

    std::string_view verdictName() const;
    /// "faster: 0.912× the baseline's time (0.908 to 0.915)"
    std::string text() const;
};

std::vector<double> ratiosOf(std::span<const double> candidate, std::span<const double> baseline);

/// A difference counts only if its whole interval is past 1%, and past 0.3 µs for each of a sample's `launches`: where
/// the code and the buffers happen to lie can cause that much, in every sample alike.
TimeComparison judge(std::span<const double> candidate, std::span<const double> baseline, std::uint64_t launches = 1);

} // namespace kpad::measure
