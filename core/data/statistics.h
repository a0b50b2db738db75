#pragma once

#include "core/data/array.h"

#include <limits>

namespace kpad {

/// The minimum, maximum and mean are over the finite elements, and NaN if there are none.
struct Summary {
    double min = std::numeric_limits<double>::quiet_NaN();
    double max = std::numeric_limits<double>::quiet_NaN();
    double mean = std::numeric_limits<double>::quiet_NaN();
    std::uint64_t nanCount = 0;
    std::uint64_t infinityCount = 0;

    std::string text(ElementType type) const;
};

Summary summarize(const ArrayView& array);

/// Equal bins over the finite elements. Integers get bins of a whole width, centred on their values.
struct Histogram {
    double start = 0;
    double binWidth = 1;
    std::vector<std::uint64_t> counts;
};

Histogram histogramOf(const ArrayView& array, std::size_t maxBins);

/// The range of each run of `bucketSize` elements, so that a plot of a long array loses no spike.
struct Envelope {
    std::uint64_t bucketSize = 1;
    std::vector<double> low;
    std::vector<double> high;
};

Envelope envelopeOf(const ArrayView& array, std::uint64_t start, std::uint64_t count, std::size_t maxBuckets);

} // namespace kpad
