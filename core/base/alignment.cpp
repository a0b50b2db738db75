#include "core/base/alignment.h"

#include <algorithm>

namespace kpad {
namespace {

using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;
using Keys = std::span<const std::uint64_t>;

/// Myers's search. reach[d][k] is how far into `a` a path gets with k deletions and d - k insertions, or -1.
class Search {
public:
    Search(Keys a, Keys b) : m_a(a), m_b(b) {}

    /// Adds the pairs along the furthest path, offset by `start`, and gives the place where that ends.
    std::pair<std::size_t, std::size_t> run(std::pair<std::size_t, std::size_t> start, Pairs& pairs) {
        constexpr long kMostEdits = 1000;
        long edits = -1;
        long best = 0;
        for (long furthest = -1; edits < kMostEdits && furthest < std::ssize(m_a) + std::ssize(m_b);) {
            std::vector<long> row(static_cast<std::size_t>(++edits + 1), -1);
            furthest = -1;
            for (long k = 0; k <= edits; ++k) {
                long x = entry(edits, k).first;
                while (x >= 0 && x < std::ssize(m_a) && yOf(x, edits, k) < m_b.size() &&
                       m_a[static_cast<std::size_t>(x)] == m_b[yOf(x, edits, k)])
                    ++x;
                row[static_cast<std::size_t>(k)] = x;
                if (const long covered = 2 * x + edits - 2 * k; x >= 0 && covered > furthest) {
                    furthest = covered;
                    best = k;
                }
            }
            m_reach.push_back(std::move(row));
        }
        const auto first = std::ssize(pairs);
        for (long d = edits, k = best; d >= 0; k = entry(d--, k).second)
            for (long x = reach(d, k) - 1; x >= entry(d, k).first; --x)
                pairs.emplace_back(start.first + static_cast<std::size_t>(x), start.second + yOf(x, d, k));
        std::reverse(pairs.begin() + first, pairs.end());
        return {start.first + static_cast<std::size_t>(reach(edits, best)),
                start.second + yOf(reach(edits, best), edits, best)};
    }

private:
    static std::size_t yOf(long x, long d, long k) { return static_cast<std::size_t>(x + d - 2 * k); }
    long reach(long d, long k) const {
        return k < 0 || k > d ? -1 : m_reach[static_cast<std::size_t>(d)][static_cast<std::size_t>(k)];
    }

    /// Where the path stands after its last edit, and its k before that.
    std::pair<long, long> entry(long d, long k) const {
        if (d == 0)
            return {0, 0};
        const long deleted =
            reach(d - 1, k - 1) >= 0 && reach(d - 1, k - 1) < std::ssize(m_a) ? reach(d - 1, k - 1) + 1 : -1;
        const long inserted = reach(d - 1, k) >= 0 && yOf(reach(d - 1, k), d, k) <= m_b.size() ? reach(d - 1, k) : -1;
        return deleted > inserted ? std::pair(deleted, k - 1) : std::pair(inserted, k);
    }

    Keys m_a;
    Keys m_b;
    std::vector<std::vector<long>> m_reach;
};

} // namespace

Pairs commonSequence(Keys a, Keys b) {
    Pairs pairs;
    for (std::pair<std::size_t, std::size_t> at; at.first < a.size() && at.second < b.size();)
        at = Search(a.subspan(at.first), b.subspan(at.second)).run(at, pairs);
    return pairs;
}

} // namespace kpad
