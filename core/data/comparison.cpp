#include "core/data/comparison.h"

#include <fmt/format.h>

#include <cmath>

namespace kpad {

std::string Verdict::text(const std::string& name, const ArrayForm& form) const {
    if (holds())
        return fmt::format("{} matches", name);
    const std::string place = form.shape.size() > 1 ? " at " + formatShape(form.coordinates(worstIndex)) : "";
    return fmt::format("{} differs in {} of {} elements; the worst is {}[{}]{}: got {}, expected {}", name, mismatches,
                       form.count(), name, worstIndex, place, got, want);
}

/// How far past the tolerance a value lies; zero if it passes.
double Comparison::excess(Number got, Number want) const {
    const double a = got.real();
    const double b = want.real();
    if (a == b && (got.kind == Number::Kind::Real || got.bits == want.truncated()))
        return 0;
    if (!std::isfinite(a) || !std::isfinite(b))
        return std::isnan(a) && std::isnan(b) ? 0 : HUGE_VAL;
    if (got.kind != Number::Kind::Real) // Large integers can differ and still round to one double.
        return a == b ? 1 : std::fabs(a - b);
    return std::max(std::fabs(a - b) - (m_tolerance.absolute + m_tolerance.relative * std::fabs(b)), 0.0);
}

void Comparison::add(std::uint64_t start, const ArrayView& want) {
    if (want.bytes.empty() ||
        (want.type == m_got.type && std::memcmp(m_got.at(start), want.bytes.data(), want.bytes.size()) == 0))
        return;
    for (std::uint64_t i = 0, count = want.count(); i < count; ++i) {
        const std::byte* got = m_got.at(start + i);
        const double over = excess(loadElement(m_got.type, got), loadElement(want.type, want.at(i)));
        if (over == 0)
            continue;
        ++m_verdict.mismatches;
        if (over > m_worstExcess) {
            m_worstExcess = over;
            m_verdict.worstIndex = start + i;
            m_verdict.got = formatElement(m_got.type, got);
            m_verdict.want = formatElement(want.type, want.at(i));
        }
    }
}

} // namespace kpad
