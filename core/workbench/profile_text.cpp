#include "core/support/text.h"
#include "core/workbench/analysis.h"

namespace kpad {

using engine::Counters;
using engine::Traffic;

Counters Profile::total(std::size_t launch) const {
    Counters sum;
    for (const engine::InstructionProfile& instruction : launches.at(launch))
        sum += instruction.counters;
    return sum;
}

std::map<ptx::SourceLine, Counters> Profile::byLine(std::optional<std::size_t> launch) const {
    std::map<ptx::SourceLine, Counters> lines;
    for (std::size_t i = 0; i < launches.size(); ++i)
        for (const engine::InstructionProfile& instruction : launches[i])
            if (launch.value_or(i) == i)
                lines[instruction.place] += instruction.counters;
    return lines;
}

std::vector<const engine::InstructionProfile*> Profile::accesses() const {
    std::vector<const engine::InstructionProfile*> all;
    for (const engine::LaunchProfile& launch : launches)
        for (const engine::InstructionProfile& instruction : launch)
            if (instruction.worst)
                all.push_back(&instruction);
    return all;
}

const engine::InstructionProfile* Profile::worstAccess(const std::optional<ptx::SourceLine>& line) const {
    auto all = accesses();
    std::erase_if(all, [&](const engine::InstructionProfile* each) { return line && each->place != *line; });
    const auto waste = [](const engine::InstructionProfile* each) {
        const Counters& counters = each->counters;
        return counters.globalLoads.waste() + counters.globalStores.waste() + counters.sharedLoads.cost +
               counters.sharedStores.cost;
    };
    return all.empty() ? nullptr : std::ranges::max(all, {}, waste);
}

std::vector<int> costlyCells(const Counters& counters) {
    std::vector<int> cells;
    for (const auto& [heading, cost] : {std::pair("Divergent", counters.divergentBranches),
                                        {"Sectors", counters.globalLoads.waste() + counters.globalStores.waste()},
                                        {"Conflicts", counters.sharedLoads.cost + counters.sharedStores.cost}})
        if (cost != 0)
            cells.push_back(static_cast<int>(std::ranges::find(kCounterHeadings, heading) - kCounterHeadings.begin()));
    return cells;
}

std::array<std::string, kCounterHeadings.size()> counterCells(const Counters& counters) {
    const Traffic global = Traffic(counters.globalLoads) += counters.globalStores;
    const Traffic shared = Traffic(counters.sharedLoads) += counters.sharedStores;
    const auto cell = [](std::uint64_t given, std::uint64_t value) { return given == 0 ? "" : std::to_string(value); };
    return {std::to_string(counters.executions),
            fmt::format("{:.1f}", static_cast<double>(counters.lanes) /
                                      static_cast<double>(std::max<std::uint64_t>(counters.executions, 1))),
            cell(counters.branches, counters.divergentBranches),
            cell(global.requests, global.requests),
            cell(global.requests, global.cost),
            cell(global.requests, global.ideal),
            cell(shared.requests, shared.requests),
            cell(shared.requests, shared.cost)};
}

std::string describeCounters(const Counters& counters) {
    std::vector<std::string> lines{fmt::format("{} by a warp, with {} of 32 lanes active",
                                               countOf(counters.executions, "PTX instruction"),
                                               counterCells(counters)[1])};
    if (counters.branches != 0)
        lines.push_back(fmt::format("{} of {} branches diverge", counters.divergentBranches, counters.branches));
    for (const auto& [traffic, name] :
         {std::pair(counters.globalLoads, "global load"), {counters.globalStores, "global store"}})
        if (traffic.requests != 0)
            lines.push_back(fmt::format("{}: {}, where {} would do", countOf(traffic.requests, name),
                                        countOf(traffic.cost, "sector"), traffic.ideal));
    for (const auto& [traffic, name] :
         {std::pair(counters.sharedLoads, "shared load"), {counters.sharedStores, "shared store"}})
        if (traffic.requests != 0)
            lines.push_back(
                fmt::format("{}: {}", countOf(traffic.requests, name), countOf(traffic.cost, "bank conflict")));
    return join(lines, "\n");
}

} // namespace kpad
