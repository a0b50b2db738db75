#include "core/data/statistics.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <cmath>

namespace kpad {
namespace {

template <class Use>
void forEachChunk(const ArrayView& array, const Use& use) {
    std::array<double, 1024> values; // NOLINT(*-member-init): filled before each use.
    for (std::uint64_t start = 0, count = array.count(); start < count; start += values.size()) {
        const auto chunk = std::span(values).first(std::min<std::uint64_t>(values.size(), count - start));
        loadReals(array.type, array.at(start), 1, chunk);
        use(chunk);
    }
}

} // namespace

std::string Summary::text(ElementType type) const {
    const auto extreme = [type](double value) {
        return isFloating(type) ? fmt::format("{:.6g}", value) : fmt::format("{}", value);
    };
    std::vector<std::string> parts;
    if (!std::isnan(mean))
        parts = {"min " + extreme(min), "max " + extreme(max), fmt::format("mean {:.6g}", mean)};
    if (isFloating(type))
        parts.push_back(nanCount == 0 ? "no NaN" : fmt::format("{} NaN", nanCount));
    if (infinityCount != 0)
        parts.push_back(fmt::format("{} infinite", infinityCount));
    return join(parts, "   ");
}

Summary summarize(const ArrayView& array) {
    // Summing scaled values keeps the mean of the largest doubles finite.
    const double scale = array.type == ElementType::F64 ? 0x1p-40 : 1;
    Summary summary;
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double total = 0;
    forEachChunk(array, [&](std::span<const double> chunk) {
        double sum = 0;
        double chunkLow = low;
        double chunkHigh = high;
        for (const double value : chunk) {
            if (std::isfinite(value)) {
                chunkLow = std::min(chunkLow, value);
                chunkHigh = std::max(chunkHigh, value);
                sum += value * scale;
            } else {
                ++(std::isnan(value) ? summary.nanCount : summary.infinityCount);
            }
        }
        low = chunkLow;
        high = chunkHigh;
        total += sum;
    });
    if (const std::uint64_t finite = array.count() - summary.nanCount - summary.infinityCount; finite != 0) {
        summary.min = low;
        summary.max = high;
        summary.mean = total / static_cast<double>(finite) / scale;
    }
    return summary;
}

Histogram histogramOf(const ArrayView& array, std::size_t maxBins) {
    const Summary summary = summarize(array);
    if (std::isnan(summary.mean) || maxBins == 0)
        return {};
    const auto bins = static_cast<double>(maxBins);
    Histogram histogram{summary.min, summary.max / bins - summary.min / bins, std::vector<std::uint64_t>(maxBins)};
    if (!isFloating(array.type) || histogram.binWidth == 0) {
        const double span = summary.max - summary.min + 1;
        histogram.start -= 0.5;
        histogram.binWidth = std::ceil(span / bins);
        histogram.counts.resize(static_cast<std::size_t>(std::ceil(span / histogram.binWidth)));
    }
    const auto lastBin = static_cast<double>(histogram.counts.size() - 1);
    forEachChunk(array, [&](std::span<const double> chunk) {
        for (const double value : chunk)
            if (std::isfinite(value))
                ++histogram.counts[static_cast<std::size_t>(
                    std::min((value - histogram.start) / histogram.binWidth, lastBin))];
    });
    return histogram;
}

Envelope envelopeOf(const ArrayView& array, std::uint64_t start, std::uint64_t count, std::size_t maxBuckets) {
    array.checkContains(Slice::line(start, count));
    Envelope envelope{std::max<std::uint64_t>(ceilDiv(count, std::max<std::size_t>(maxBuckets, 1)), 1)};
    for (std::uint64_t done = 0; done < count; done += envelope.bucketSize) {
        const std::uint64_t length = std::min(envelope.bucketSize, count - done);
        const Summary bucket = summarize({array.type, {array.at(start + done), length * sizeOf(array.type)}});
        envelope.low.push_back(bucket.min);
        envelope.high.push_back(bucket.max);
    }
    return envelope;
}

} // namespace kpad
