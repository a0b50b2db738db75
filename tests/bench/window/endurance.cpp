// A thousand edits in the real window, each compiled, run and shown, with what the processes hold along the way.

#include "core/base/text.h"
#include "core/platform/host.h"
#include "tests/gui/window_driver.h"
#include "tests/support/processes.h"

#include <unistd.h>

#include <fstream>

namespace kpad::test {
namespace {

constexpr int kCycles = 1000;
constexpr int kCyclesPerRow = 100;
/// By then the history is full, and so is each cache in memory.
constexpr int kSettledCycle = 300;

struct Holdings {
    std::size_t processes = 0;
    std::size_t threads = 0;
    std::size_t descriptors = 0;
    double ownMiB = 0;
    double workersMiB = 0;
};

double residentMiB(const fs::path& process) {
    std::ifstream status(process / "status");
    for (std::string line; std::getline(status, line);)
        if (line.starts_with("VmRSS:"))
            return std::stod(splitWords(line).at(1)) / 1024;
    return 0;
}

Holdings holdingsNow() {
    std::vector<Process> processes = descendantsOf(::getpid());
    processes.push_back({::getpid()});
    Holdings holdings{processes.size()};
    for (const Process& process : processes) {
        const fs::path folder = fmt::format("/proc/{}", process.id);
        holdings.threads += entriesStartingWith(folder / "task", "").size();
        holdings.descriptors += entriesStartingWith(folder / "fd", "").size();
        (process.id == ::getpid() ? holdings.ownMiB : holdings.workersMiB) += residentMiB(folder);
    }
    return holdings;
}

} // namespace

TEST_CASE("endurance") {
    forgetUserData();
    const Sandbox sandbox;
    sandbox.write("scale.kpad.toml", replaced(kScaleLaunch, "n = 4", "n = 65536"));
    WindowDriver driver({sandbox.write("scale.cu", kScaleKernel)});
    fmt::print("On {}\n{:>8}{:>12}{:>10}{:>14}{:>14}{:>14}\n", testDevice(), "cycle", "processes", "threads",
               "descriptors", "window MiB", "workers MiB");
    std::map<int, Holdings> rows;
    for (int cycle = 1; cycle <= kCycles; ++cycle) {
        driver.editor()->replaceContent(replaced(kScaleKernel, "*= factor", fmt::format("+= {}", cycle)));
        driver.press(Qt::Key_S, Qt::ControlModifier);
        REQUIRE(eventually([&] { return driver.table()->cellText(0, 0) == QString::number(cycle); }));
        if (cycle % kCyclesPerRow != 0)
            continue;
        QTest::qWait(2000); // For the check that follows a run, whose process then ends.
        const Holdings now = rows[cycle] = holdingsNow();
        fmt::print("{:8}{:12}{:10}{:14}{:14.1f}{:14.1f}\n", cycle, now.processes, now.threads, now.descriptors,
                   now.ownMiB, now.workersMiB);
        std::fflush(stdout);
    }
    const Holdings& settled = rows[kSettledCycle];
    const Holdings& last = rows[kCycles];
    const double growth = (last.ownMiB + last.workersMiB) / (settled.ownMiB + settled.workersMiB);
    fmt::print("Memory at the end is {:.3f}× that at cycle {}.\n", growth, kSettledCycle);
    CHECK(growth < 1.05);
    CHECK(last.processes <= settled.processes);
}

} // namespace kpad::test
