#include "core/base/text.h"
#include "core/session/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/processes.h"
#include "tests/support/sandbox.h"

#include <unistd.h>

#include <csignal>
#include <random>

namespace kpad::test {
namespace {

constexpr int kCount = 1 << 15;

/// Compiles an edit, runs it, reads it back and checks it, which takes every kind of worker. Gives what went wrong.
std::string editAndRun(Sandbox& sandbox, int edit) try {
    const Result result = sandbox.run(replaced(kScaleKernel, "*= factor", fmt::format("+= {}", edit)),
                                      replaced(kScaleLaunch, "n = 4", fmt::format("n = {}", kCount)));
    const std::vector<double> values = valuesOf(result.orThrow(), "v");
    CHECK((values.front() == edit && values.back() == edit + kCount - 1));
    const auto report = checkKernels(sandbox.session(), result.bound.value(), {});
    CHECK(report.findings.empty());
    return {};
} catch (const Error& error) {
    return error.what();
}

} // namespace

TEST_CASE("a worker that is killed at any moment costs at most the run that it was in", "[recovery][device]") {
    const std::string role = GENERATE("compiler", "supervisor", "runner", "analysis");
    std::mt19937 random(static_cast<unsigned>(stableHash(role)));
    Sandbox sandbox;
    const std::size_t processesBefore = descendantsOf(::getpid()).size();
    int edit = static_cast<int>(random() % 1'000'000);
    REQUIRE(editAndRun(sandbox, ++edit).empty());
    int kills = 0;
    for (int round = 0; round < 8; ++round) {
        const Stopwatch usual;
        REQUIRE(editAndRun(sandbox, ++edit).empty());
        // An analysis worker lives for only a part of a cycle, so the killer waits for its prey.
        const std::chrono::duration<double, std::milli> delay(usual.milliseconds() *
                                                              static_cast<double>(random() % 1000) / 1000);
        std::atomic<bool> hasKilled = false;
        std::jthread killer([&](const std::stop_token& stop) {
            for (std::this_thread::sleep_for(delay); !hasKilled && !stop.stop_requested();)
                for (const int id : workerProcesses(role))
                    hasKilled = ::kill(id, SIGKILL) == 0;
        });
        std::string problem;
        for (int cycle = 0; cycle < 10 && !hasKilled && problem.empty(); ++cycle)
            problem = editAndRun(sandbox, ++edit);
        killer = {};
        kills += hasKilled ? 1 : 0;
        CAPTURE(role, round);
        if (!problem.empty())
            CHECK_THAT(problem, says("ended by signal 9"));
    }
    CHECK(kills >= 4);
    CHECK(editAndRun(sandbox, ++edit).empty());
    CHECK(soon([&] { return descendantsOf(::getpid()).size() <= processesBefore + 3; }));
}

} // namespace kpad::test
