#include "core/data/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace kpad {
namespace {

/// The wanted values are looked at in groups of this many neighbours.
constexpr std::size_t kGroupSize = 64;
/// Narrow types are nearly always computed in f32, whose rounding is all that can wipe a value out.
constexpr double kSingleNoise = 1e-5;
/// With the rtol of an 8-bit float added, a result that is a quarter off must still fail.
constexpr double kMostNoise = 1e-2;
/// Beside the greatest wanted value, less than this may be the noise of a reference in doubles.
constexpr double kDoubleNoise = 1e-12;
constexpr double kGrossError = 0.2;

template <class Visit>
void forEachGroup(const ArrayView& values, const Visit& visit) {
    std::array<double, kGroupSize> group{};
    for (std::uint64_t start = 0, count = values.count(); start < count; start += kGroupSize) {
        const auto filled = std::span(group).first(std::min<std::uint64_t>(kGroupSize, count - start));
        loadReals(values.type, values.at(start), 1, filled);
        visit(start, filled);
    }
}

bool hasSize(double value) {
    return value != 0 && std::isfinite(value);
}

/// The lower median of the different magnitudes, so that a marker such as 1e9 counts once however often it stands.
/// Zero if there is none.
double typicalSize(std::span<const double> group) {
    std::vector<double> sizes;
    for (const double value : group)
        if (hasSize(value))
            sizes.push_back(std::fabs(value));
    std::ranges::sort(sizes);
    sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
    return sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

double roundedTo(ElementType type, Number value) {
    std::array<std::byte, 8> stored{};
    return storeIfFits(type, stored.data(), value) ? loadElement(type, stored.data()).real() : value.real();
}

bool fits(ElementType type, double value) {
    std::array<std::byte, 8> stored{};
    return storeIfFits(type, stored.data(), Number::ofReal(value));
}

/// Small elements that are far off for their own size, sorted by the way in which they are off.
class GrossErrors {
public:
    void add(double got, double want) {
        const bool isScaled = std::fabs(got - want) < std::fabs(want) / 2;
        ++m_counts.at(isScaled ? (got / want < 1 ? 0 : 1) : 2 + (want < 0 ? 2 : 0) + (got < want ? 1 : 0));
    }

    /// Rounding errs every way. Many errors of one way, such as a softmax's small terms left at zero, are a mistake.
    bool areSystematic(std::uint64_t elements) const {
        const std::uint64_t most = std::ranges::max(m_counts);
        return most >= 8 && 5 * most >= elements && 20 * most >= 19 * std::reduce(m_counts.begin(), m_counts.end());
    }

private:
    std::array<std::uint64_t, 6> m_counts{};
};

class Comparison {
public:
    Comparison(const ArrayView& got, const WantedValues& want, Tolerance tolerance, std::span<std::byte> marks)
        : m_got(got), m_tolerance(isFloating(got.type) ? tolerance : Tolerance()), m_marks(marks) {
        if (isFloating(got.type))
            want([this](std::uint64_t /*start*/, const ArrayView& piece) { measure(piece); });
        m_mayOverflow = m_tolerance.followsValues && !fits(m_got.type, m_greatest);
        compareAll(want);
        m_isStrict = m_tolerance.followsValues && m_excused.areSystematic(m_sizedCount);
        if (m_isStrict)
            compareAll(want);
    }

    const Verdict& verdict() const { return m_verdict; }

private:
    void compareAll(const WantedValues& want) {
        m_verdict = {.tolerance = {m_tolerance.relative, m_tolerance.absolute}};
        want([this](std::uint64_t start, const ArrayView& piece) {
            forEachGroup(piece, [&](std::uint64_t offset, std::span<const double> group) {
                compareGroup(start + offset, {piece.type, piece.bytes.subspan(offset * sizeOf(piece.type))}, group);
            });
        });
    }

    void measure(const ArrayView& piece) {
        forEachGroup(piece, [this](std::uint64_t /*offset*/, std::span<const double> group) {
            for (const double value : group) {
                if (hasSize(value)) {
                    ++m_sizedCount;
                    m_least = std::min(m_least, std::fabs(value));
                    m_greatest = std::max(m_greatest, std::fabs(value));
                }
            }
        });
    }

    /// Where large terms cancel, the error has the size of the neighbours and not of the element. One scale for the
    /// whole buffer would hide every error among its small values, so the buffer's greatest counts only up to 1.
    double absoluteFor(double got, std::span<const double> group) const {
        if (!m_tolerance.followsValues || m_greatest == 0)
            return m_tolerance.absolute;
        const double typical = typicalSize(group);
        const double near = std::min(m_tolerance.relative, got == 0 ? kSingleNoise : kMostNoise);
        const double far = std::min(traitsOf(m_got.type).tolerance, kSingleNoise);
        return std::max(near * (typical != 0 ? typical : m_least), far * std::min(m_greatest, 1.0));
    }

    double errorOf(Number got, Number want) const {
        const double a = got.real();
        const double b = want.real();
        if (got.kind != Number::Kind::Real) // Large integers can differ and still round to one double.
            return a != b ? (std::isnan(b) ? HUGE_VAL : std::fabs(a - b)) : got.bits != want.truncated() ? 1 : 0;
        if (!std::isfinite(a) || !std::isfinite(b))
            return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : HUGE_VAL;
        // 0.1 means the nearest value of the buffer's type, unless the type is too coarse for all that is wanted.
        const bool isAllLost = a == 0 && roundedTo(m_got.type, Number::ofReal(m_greatest)) == 0;
        return isAllLost ? std::fabs(b) : std::min(std::fabs(a - b), std::fabs(a - roundedTo(m_got.type, want)));
    }

    void compareGroup(std::uint64_t start, const ArrayView& want, std::span<const double> group) {
        std::array<double, kGroupSize> got{};
        loadReals(m_got.type, m_got.at(start), 1, std::span(got).first(group.size()));
        if (start == 0)
            m_verdict.tolerance.absolute = absoluteFor(1, group);
        std::array<std::optional<double>, 2> absolutes; // For an element that is not zero, and for one that is.
        for (std::size_t i = 0; i < group.size(); ++i) {
            const double size = std::isfinite(group[i]) ? std::fabs(group[i]) : 0;
            const bool overflows = m_mayOverflow && !fits(m_got.type, size);
            const double relative = overflows ? 0 : m_tolerance.relative * size;
            if (std::fabs(got[i] - group[i]) <= std::min(relative, m_verdict.largestError) && size < 0x1p53)
                continue;
            const double error =
                errorOf(loadElement(m_got.type, m_got.at(start + i)), loadElement(want.type, want.at(i)));
            if (error <= std::min(relative, m_verdict.largestError))
                continue;
            std::optional<double>& absolute = absolutes[got[i] == 0 ? 1 : 0];
            if (!absolute)
                absolute = absoluteFor(got[i], group);
            const bool isGross = error >= kGrossError * size && size > kDoubleNoise * m_greatest;
            const double allowed = overflows || (isGross && m_isStrict) ? 0 : *absolute;
            const double excess = error - (allowed + relative);
            if (isGross && excess <= 0)
                m_excused.add(got[i], group[i]);
            if (m_verdict.holds() ? excess > 0 || error > m_verdict.largestError : excess > m_verdict.worst[0].excess)
                m_verdict.tolerance.absolute = allowed;
            m_verdict.largestError = std::max(m_verdict.largestError, error);
            if (excess > 0)
                addMismatch(start + i, want.type, want.at(i), excess);
        }
    }

    void addMismatch(std::uint64_t index, ElementType wantedType, const std::byte* wanted, double excess) {
        ++m_verdict.mismatches;
        if (!m_marks.empty())
            m_marks[index] |= kMismatch;
        std::vector<Mismatch>& worst = m_verdict.worst;
        if (worst.size() < Verdict::kWorstKept || excess > worst.back().excess) {
            worst.insert(
                std::ranges::upper_bound(worst, excess, std::greater(), &Mismatch::excess),
                {index, formatElement(m_got.type, m_got.at(index)), formatElement(wantedType, wanted), excess});
            worst.resize(std::min(worst.size(), Verdict::kWorstKept));
        }
    }

    ArrayView m_got;
    Tolerance m_tolerance;
    std::span<std::byte> m_marks;
    double m_least = HUGE_VAL; ///< Of the wanted magnitudes that are finite and not zero.
    double m_greatest = 0;
    std::uint64_t m_sizedCount = 0;
    bool m_mayOverflow = false;
    GrossErrors m_excused;
    bool m_isStrict = false; ///< No gross error is excused.
    Verdict m_verdict;
};

} // namespace

std::string Verdict::errorText() const {
    const bool isExact = tolerance.relative == 0 && tolerance.absolute == 0;
    return fmt::format("largest error {:.3g}, tolerance {}", largestError,
                       isExact ? "0"
                               : fmt::format("rtol {:.3g} and atol {:.3g}", tolerance.relative, tolerance.absolute));
}

std::string Verdict::text(const std::string& name, const ArrayForm& form) const {
    if (holds())
        return fmt::format("{} matches: {}", name, errorText());
    const auto& [worstIndex, got, want, excess] = worst.front();
    const std::string place = form.shape.size() > 1 ? " at " + formatShape(form.coordinates(worstIndex)) : "";
    return fmt::format("{} differs in {} of {} elements; the worst is {}[{}]{}: got {}, expected {}; {}", name,
                       mismatches, form.count(), name, worstIndex, place, got, want, errorText());
}

const Verdict& worstOf(const std::vector<Verdict>& verdicts) {
    return *std::ranges::max_element(verdicts, {},
                                     [](const Verdict& each) { return std::pair(!each.holds(), each.largestError); });
}

Verdict compareArrays(const ArrayView& got, const WantedValues& want, Tolerance tolerance, std::span<std::byte> marks) {
    return Comparison(got, want, tolerance, marks).verdict();
}

Verdict compareArrays(const ArrayView& got, const ArrayView& want, Tolerance tolerance, std::span<std::byte> marks) {
    return compareArrays(got, [&](const auto& take) { take(0, want); }, tolerance, marks);
}

} // namespace kpad
