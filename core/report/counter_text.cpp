#include "core/report/counter_text.h"

#include "core/base/basics.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad {

using analysis::Counters;

std::vector<std::string_view> counterHeadings() {
    std::vector<std::string_view> headings;
    for (const analysis::Counter& counter : analysis::counterTable())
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
        for (const analysis::Counter& counter : analysis::counterTable()) {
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
