#pragma once

#include "core/data/array.h"

namespace kpad {

struct Tolerance {
    double relative = 0;
    double absolute = 0;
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

    bool holds() const { return mismatches == 0; }
    std::string text(const std::string& name, const ArrayForm& form) const;
};

/// Compares an array with the wanted values, which may arrive in pieces and in another type.
class Comparison {
public:
    /// Unless `marks` is empty, it gets kMismatch for each element that fails.
    Comparison(const ArrayView& got, Tolerance tolerance, std::span<std::byte> marks = {})
        : m_got(got), m_tolerance(tolerance), m_marks(marks) {}

    /// `want` holds the wanted values from flat index `start` on.
    void add(std::uint64_t start, const ArrayView& want);
    const Verdict& verdict() const { return m_verdict; }

private:
    double excess(Number got, Number want) const;

    ArrayView m_got;
    Tolerance m_tolerance;
    std::span<std::byte> m_marks;
    Verdict m_verdict;
};

} // namespace kpad
