#include "core/data/comparison.h"

#include <fmt/format.h>

#include <cmath>

namespace kpad {

std::string Verdict::text(const std::string& name, const ArrayForm& form) const {
    if (holds())
        return fmt::format("{} matches", name);
    const auto& [worstIndex, got, want, excess] = worst.front();
    const std::string place = form.shape.size() > 1 ? " at " + formatShape(form.coordinates(worstIndex)) : "";
    return fmt::format("{} differs in {} of {} elements; the worst is {}[{}]{}: got {}, expected {}", name, mismatches,
                       form.count(), name, worstIndex, place, got, want);
}

/// How far past the tolerance a value lies; zero if it passes.
double Comparison::excess(Number got, Number want) const {
    const double a = got.real();
    double b = want.real();
    if (a != b && got.kind == Number::Kind::Real) {
        // 0.1 means the nearest value of the buffer's type; but a finite value never means an infinity.
        std::array<std::byte, 8> stored{};
        storeElement(m_got.type, stored.data(), want);
        const double rounded = loadElement(m_got.type, stored.data()).real();
        b = std::isfinite(rounded) ? rounded : b;
    }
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
    constexpr std::uint64_t kChunk = 512;
    std::array<std::array<double, kChunk>, 2> values; // NOLINT(*-member-init): filled before each use.
    for (std::uint64_t i = 0, count = want.count(); i < count; ++i) {
        if (i % kChunk == 0) {
            loadReals(m_got.type, m_got.at(start + i), 1, std::span(values[0]).first(std::min(kChunk, count - i)));
            loadReals(want.type, want.at(i), 1, std::span(values[1]).first(std::min(kChunk, count - i)));
        }
        if (values[0][i % kChunk] == values[1][i % kChunk] && std::fabs(values[0][i % kChunk]) < 0x1p53)
            continue;
        const std::byte* got = m_got.at(start + i);
        const double over = excess(loadElement(m_got.type, got), loadElement(want.type, want.at(i)));
        if (over == 0)
            continue;
        ++m_verdict.mismatches;
        if (!m_marks.empty())
            m_marks[start + i] |= kMismatch;
        std::vector<Mismatch>& worst = m_verdict.worst;
        if (worst.size() < Verdict::kWorstKept || over > worst.back().excess) {
            worst.insert(std::ranges::upper_bound(worst, over, std::greater(), &Mismatch::excess),
                         {start + i, formatElement(m_got.type, got), formatElement(want.type, want.at(i)), over});
            worst.resize(std::min(worst.size(), Verdict::kWorstKept));
        }
    }
}

} // namespace kpad
