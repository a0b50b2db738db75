#pragma once

#include "core/data/array.h"

#include <functional>

namespace kpad {

/// A floating element passes if |got - want| <= absolute + relative * |want|. Integers must be equal.
struct Tolerance {
    double relative = 0;
    double absolute = 0;
    bool followsValues = false; ///< Then `absolute` is found for each element, from the size of the wanted values.

    static Tolerance defaultFor(ElementType type) { return {traitsOf(type).tolerance, 0, true}; }
};

/// The bits of a byte that goes with each element of a buffer.
constexpr std::byte kMismatch{1};
constexpr std::byte kUnwritten{2};

struct Mismatch {
    std::uint64_t index = 0;
    std::string got;
    std::string want;
    double excess = 0; ///< Past the tolerance.
};

/// How a buffer stands against what was expected of it.
struct Verdict {
    static constexpr std::size_t kWorstKept = 8;

    std::uint64_t mismatches = 0;
    std::vector<Mismatch> worst; ///< The worst first.
    double largestError = 0;
    Tolerance tolerance; ///< As it stood at the worst mismatch, or else at the largest error.

    bool holds() const { return mismatches == 0; }
    /// "largest error 2.4e-07, tolerance rtol 1e-05 and atol 6.7e-06"
    std::string errorText() const;
    /// That, after "✓ matches" or "✗ differs".
    std::string briefText() const { return (holds() ? "✓ matches: " : "✗ differs: ") + errorText(); }
    std::string text(const std::string& name, const ArrayForm& form) const;
};

/// One that fails, or else the one with the largest error. There must be one.
const Verdict& worstOf(const std::vector<Verdict>& verdicts);

/// Hands over all the wanted values, in pieces that each begin at a flat index. It may be called again.
using WantedValues = std::function<void(const std::function<void(std::uint64_t start, const ArrayView& piece)>&)>;

/// The wanted values may have another type. Unless `marks` is empty, it gets kMismatch for each element that fails.
Verdict compareArrays(const ArrayView& got, const WantedValues& want, Tolerance tolerance,
                      std::span<std::byte> marks = {});
Verdict compareArrays(const ArrayView& got, const ArrayView& want, Tolerance tolerance,
                      std::span<std::byte> marks = {});

} // namespace kpad
