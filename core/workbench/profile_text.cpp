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
