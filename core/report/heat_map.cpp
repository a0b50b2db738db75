#include "core/report/heat_map.h"

namespace kpad {
namespace {

template <class Key>
void grade(std::map<Key, HeatMap::Spot>& spots) {
    std::uint64_t most = 1;
    for (const auto& [key, spot] : spots)
        most = std::max(most, spot.counters["executions"]);
    for (auto& [key, spot] : spots)
        spot.level = static_cast<int>(spot.counters["executions"] * (HeatMap::kLevels - 1) / most);
}

} // namespace

HeatMap::HeatMap(const Profile& profile) {
    for (const analysis::LaunchProfile& launch : profile.launches) {
        for (const analysis::InstructionProfile& instruction : launch) {
            std::vector<SourceLine> lines = instruction.callers;
            lines.push_back(instruction.place);
            for (const auto& [file, line] : lines)
                m_source[{fs::path(file).lexically_normal().string(), line}].counters += instruction.counters;
            m_ptx[instruction.ptxLine].counters += instruction.counters;
        }
    }
    grade(m_source);
    grade(m_ptx);
}

std::string HeatMap::Spot::note() const {
    std::uint64_t count = counters["executions"];
    std::size_t unit = 0;
    for (; count >= (unit == 0 ? 10000 : 1000); ++unit)
        count = (count + 500) / 1000;
    return fmt::format("{}{}{}", counters.waste() == 0 ? "" : "!", count,
                       std::array{"", "k", "M", "G", "T", "P", "E"}.at(unit));
}

const HeatMap::Spot* HeatMap::at(const SourceLine& line) const {
    const auto found = m_source.find(line);
    return found == m_source.end() ? nullptr : &found->second;
}

const HeatMap::Spot* HeatMap::atPtxLines(int first, int last) const {
    const auto found = m_ptx.lower_bound(first);
    return found == m_ptx.end() || found->first > last ? nullptr : &found->second;
}

} // namespace kpad
