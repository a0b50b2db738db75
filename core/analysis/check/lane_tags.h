#pragma once

#include "core/analysis/lane_addresses.h"

namespace kpad::analysis {

/// What is known of a value besides its bits. Zero is a good value; then come the arrays that a pointer came from, and
/// then the origins of bad values, so that the greater of two tags is the worse.
using Tag = std::uint16_t;
constexpr Tag kFirstBadTag = 0x1000;
constexpr Tag kUnset = UINT16_MAX; ///< Never written, and not yet read.

/// A tag for each lane of a block, which nearly always is the same in all.
class LaneTags {
public:
    explicit LaneTags(Tag tag = 0) : m_common(tag) {}

    Tag operator[](unsigned lane) const { return m_varies ? m_lanes[lane] : m_common; }

    /// The tag of some lanes, if they agree.
    std::optional<Tag> commonTo(const LaneMask& lanes) const {
        if (!m_varies)
            return m_common;
        const Tag first = m_lanes[lanes.first()];
        Tag differences = 0;
        forEachLane(lanes, [&](unsigned lane) { differences |= m_lanes[lane] ^ first; });
        return differences == 0 ? std::optional(first) : std::nullopt;
    }

    void setAll(Tag tag) {
        m_common = tag;
        m_varies = false;
    }
    bool isAll(Tag tag) const { return !m_varies && m_common == tag; }

    void set(const LaneMask& lanes, Tag tag, unsigned laneCount) {
        if (isAll(tag))
            return;
        Tag* tags = spread(laneCount);
        forEachLane(lanes, [=](unsigned lane) { tags[lane] = tag; });
    }

    Tag* spread(unsigned laneCount) {
        if (!std::exchange(m_varies, true))
            m_lanes.assign(laneCount, m_common);
        return m_lanes.data();
    }

private:
    Tag m_common;
    bool m_varies = false;
    std::vector<Tag> m_lanes;
};

} // namespace kpad::analysis
