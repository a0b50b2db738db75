#pragma once

#include "core/session/analyses.h"

namespace kpad {

/// A profile for a margin: how hot each line of the source, and of the PTX, is beside the hottest.
class HeatMap {
public:
    static constexpr int kLevels = 5;

    struct Spot {
        analysis::Counters counters;
        int level = 0;

        /// "12k", with a mark if the line diverges, wastes sectors or has conflicts. At most kNoteWidth characters.
        std::string note() const;
    };
    static constexpr int kNoteWidth = 5;

    explicit HeatMap(const Profile& profile);

    /// Null for a line that did not run.
    const Spot* at(const SourceLine& line) const;
    const Spot* atPtxLines(int first, int last) const;

private:
    std::map<SourceLine, Spot> m_source;
    std::map<int, Spot> m_ptx;
};

} // namespace kpad
