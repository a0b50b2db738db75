#include "app/cli/commands.h"
#include "app/cli/requests.h"
#include "app/cli/text_report.h"
#include "core/support/text.h"
#include "core/workbench/analysis.h"

namespace kpad::cli {
namespace {

void printFindings(const Result& result) {
    for (const engine::Finding& finding : result.check->findings)
        fmt::print("{}\n", fmt::join(split(finding.text(), '\n'), "\n    "));
    if (result.status == Status::Ok)
        fmt::print("{} Checked on the CPU engine in {}.\n", result.check->summary(),
                   formatDuration(result.check->milliseconds));
}

void printProfile(const Result& result) {
    const auto printRow = [](const std::string& label, std::size_t width, const auto& cells) {
        std::string row = fmt::format("{:{}}{:>12}", label, width, fmt::join(cells, ""));
        fmt::print("{}\n", row.erase(row.find_last_not_of(' ') + 1));
    };
    const auto textsOf = [](const engine::Counters& counters) {
        std::vector<std::string> texts;
        std::ranges::transform(counterCells(counters), std::back_inserter(texts), &CounterCell::text);
        return texts;
    };
    const auto labelOf = [](const SourceLine& place) { return place.line == 0 ? "no line" : place.text(); };
    for (std::size_t i = 0; i < result.profile->launches.size(); ++i) {
        const auto lines = result.profile->byLine(i);
        std::size_t width = 5;
        for (const auto& line : lines)
            width = std::max(width, labelOf(line.first).size());
        fmt::print("{}\n", describeLaunch(result.plan->launches[i]));
        printRow("", width, counterHeadings());
        for (const auto& [place, counters] : lines)
            printRow(labelOf(place), width, textsOf(counters));
        printRow("all", width, textsOf(result.profile->total(i)));
        fmt::print("\n");
    }
    fmt::print(
        "Requests, sectors and their ideal are of global memory; Shared counts the requests to shared memory.\n{}\n",
        Profile::kCaveat);
}

Status analyse(const Arguments& arguments, Result (*runAnd)(Workbench&, Request)) {
    Workbench workbench(std::make_shared<Workers>());
    const Result result =
        runAnd(workbench, requestFor(arguments, readProject(resolveProject(arguments.file)), Stage::Run));
    if (arguments.json)
        return report(result, arguments);
    printDiagnostics(result);
    printGuesses(result);
    if (result.check)
        printFindings(result);
    if (result.profile)
        printProfile(result);
    printFailure(result);
    return result.status;
}

} // namespace

Status check(const Arguments& arguments) {
    return analyse(arguments, runAndCheck);
}

Status profile(const Arguments& arguments) {
    return analyse(arguments, runAndProfile);
}

} // namespace kpad::cli
