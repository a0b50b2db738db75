#pragma once

#include "core/data/array.h"

namespace kpad {

struct Tolerance {
    double relative = 0;
    double absolute = 0;
};

/// How a buffer stands against what was expected of it.
struct Verdict {
    std::uint64_t mismatches = 0;
    std::uint64_t worstIndex = 0;
    std::string got;
    std::string want;

    bool holds() const { return mismatches == 0; }
    std::string text(const std::string& name, const ArrayForm& form) const;
};

/// Compares an array with the wanted values, which may arrive in pieces and in another type.
class Comparison {
public:
    Comparison(const ArrayView& got, Tolerance tolerance) : m_got(got), m_tolerance(tolerance) {}

    /// `want` holds the wanted values from flat index `start` on.
    void add(std::uint64_t start, const ArrayView& want);
    const Verdict& verdict() const { return m_verdict; }

private:
    double excess(Number got, Number want) const;

    ArrayView m_got;
    Tolerance m_tolerance;
    Verdict m_verdict;
    double m_worstExcess = 0;
};

} // namespace kpad
