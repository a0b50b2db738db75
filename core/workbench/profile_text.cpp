#include "core/support/text.h"
#include "core/workbench/analysis.h"

namespace kpad {

using engine::Counters;

Counters Profile::total(std::size_t launch) const {
    Counters sum;
    for (const engine::InstructionProfile& instruction : launches.at(launch))
        sum += instruction.counters;
    return sum;
}

std::map<SourceLine, Counters> Profile::byLine(std::optional<std::size_t> launch) const {
    std::map<SourceLine, Counters> lines;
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

const engine::InstructionProfile* Profile::worstAccess(const std::optional<SourceLine>& line) const {
    auto all = accesses();
    std::erase_if(all, [&](const engine::InstructionProfile* each) { return line && each->place != *line; });
    const auto waste = [](const engine::InstructionProfile* each) { return each->counters.waste(); };
    return all.empty() ? nullptr : std::ranges::max(all, {}, waste);
}

std::vector<std::string_view> counterHeadings() {
    std::vector<std::string_view> headings;
    for (const engine::Counter& counter : engine::counterTable())
        if (!counter.column.empty() && !contains(headings, counter.column))
            headings.push_back(counter.column);
    return headings;
}

std::vector<CounterCell> counterCells(const Counters& counters) {
    std::vector<CounterCell> cells;
    for (const std::string_view heading : counterHeadings()) {
        std::uint64_t sum = 0;
        std::uint64_t events = 0;
        bool isMean = false;
        for (const engine::Counter& counter : engine::counterTable()) {
            if (counter.column == heading) {
                sum += counters[counter.name];
                events += counter.per.empty() ? 1 : counters[counter.per];
                isMean = counter.isShownAsMean;
            }
        }
        cells.push_back({events == 0 ? ""
                         : isMean    ? fmt::format("{:.1f}", static_cast<double>(sum) / static_cast<double>(events))
                                     : std::to_string(sum),
                         counters.waste(heading) != 0});
    }
    return cells;
}

std::string describeCounters(const Counters& counters) {
    std::vector<std::string> lines{fmt::format("{} by a warp, with {} of 32 lanes active",
                                               countOf(counters["executions"], "PTX instruction"),
                                               counterCells(counters)[1].text)};
    if (counters["branches"] != 0)
        lines.push_back(fmt::format("{} of {} branches diverge", counters["divergent_branches"], counters["branches"]));
    for (const std::string space : {"global", "shared"}) {
        for (const char* access : {"load", "store"}) {
            const auto count = [&](const char* what) { return counters[fmt::format("{}_{}_{}", space, access, what)]; };
            if (count("requests") != 0)
                lines.push_back(countOf(count("requests"), space + ' ' + access) + ": " +
                                (space == "shared"
                                     ? countOf(count("conflicts"), "bank conflict")
                                     : fmt::format("{}, where {} would do", countOf(count("sectors"), "sector"),
                                                   count("ideal_sectors"))));
        }
    }
    return join(lines, "\n");
}

} // namespace kpad
