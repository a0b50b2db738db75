#include "core/session/analyses.h"

namespace kpad {

using analysis::Counters;

Counters Profile::total(std::size_t launch) const {
    Counters sum;
    for (const analysis::InstructionProfile& instruction : launches.at(launch))
        sum += instruction.counters;
    return sum;
}

std::map<SourceLine, Counters> Profile::byLine(std::optional<std::size_t> launch) const {
    std::map<SourceLine, Counters> lines;
    for (std::size_t i = 0; i < launches.size(); ++i)
        for (const analysis::InstructionProfile& instruction : launches[i])
            if (launch.value_or(i) == i)
                lines[instruction.place] += instruction.counters;
    return lines;
}

std::vector<const analysis::InstructionProfile*> Profile::accesses() const {
    std::vector<const analysis::InstructionProfile*> all;
    for (const analysis::LaunchProfile& launch : launches)
        for (const analysis::InstructionProfile& instruction : launch)
            if (instruction.worst)
                all.push_back(&instruction);
    return all;
}

const analysis::InstructionProfile* Profile::worstAccess(const std::optional<SourceLine>& line) const {
    auto all = accesses();
    std::erase_if(all, [&](const analysis::InstructionProfile* each) { return line && each->place != *line; });
    const auto waste = [](const analysis::InstructionProfile* each) { return each->counters.waste(); };
    return all.empty() ? nullptr : std::ranges::max(all, {}, waste);
}

} // namespace kpad
