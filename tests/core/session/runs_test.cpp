#include "core/platform/host.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <csignal>

namespace kpad::test {
namespace {

void checkNextRunWorks(Sandbox& sandbox) {
    CHECK(valuesOf(sandbox.run(kScaleKernel, kScaleLaunch), "v") == std::vector<double>{0, 2, 4, 6});
}

/// Kills this test's own worker, and waits until it has gone.
void killWorker(const std::string& role) {
    while (workerProcesses(role).size() > 1) // That of an earlier sandbox may still be on its way out.
        std::this_thread::yield();
    const auto ids = workerProcesses(role);
    REQUIRE(ids.size() == 1);
    ::kill(ids[0], SIGKILL);
    while (!workerProcesses(role).empty())
        std::this_thread::yield();
}

void checkExample(const fs::path& folder) {
    const Result result =
        Sandbox().process({.project = readProject(resolveProject(folder / folder.filename().replace_extension(".cu"))),
                           .device = testDevice()});
    CAPTURE(folder);
    CHECK(result.message.empty());
    CHECK(result.notes.empty());
    CHECK(std::ranges::all_of(result.diagnostics(),
                              [](const Diagnostic& each) { return each.severity == Diagnostic::Severity::Note; }));
    CHECK_FALSE(result.ran.value().report.verdicts.empty());
}

} // namespace

TEST_CASE("every example matches its expectation", "[examples][device]") {
    const auto folders = entriesStartingWith(sourceFolder() / "resources/examples", "");
    CHECK(folders.size() == 14);
    for (const fs::path& folder : folders)
        if (!folder.filename().string().starts_with("cut"))
            checkExample(folder);
}

TEST_CASE("the CUTLASS and CuTe examples match their expectations", "[examples][device]") {
    if (findCutlass().empty()) {
        WARN("Skipped: CUTLASS is not installed.");
        return;
    }
    checkExample(sourceFolder() / "resources/examples" / GENERATE("cutlass_sgemm", "cute_sgemm"));
}

TEST_CASE("every run starts from the configured inputs and the module's initial values", "[run][device]") {
    Sandbox sandbox;
    const std::string source =
        "__device__ int calls = 10; __constant__ float gain;\n__global__ void k(float* v) { *v += gain * ++calls; }";
    const std::string launch = "buffers.v = { shape = [1], fill = 1 }\nsymbols.gain = 2\nlaunch = [{ grid = 1, block = "
                               "1, args = ['v'] }, { grid = 1, block = 1, args = ['v'] }]";
    for (std::size_t run = 1; run <= 3; ++run) {
        const Result result = sandbox.run(source, launch);
        CHECK(valuesOf(result, "v") == std::vector<double>{1 + 22 + 24});

        CHECK(result.ran.value().report.timings.launchMs.size() == 2);
        CHECK(result.ran.value().report.timings.kernelMs() > 0);
    }
    CHECK(valuesOf(sandbox.run(source, replaced(launch, "fill = 1", "fill = 5")), "v") ==
          std::vector<double>{5 + 22 + 24});
}

TEST_CASE("a loop swaps its buffers between steps, knows its step, and keeps frames", "[run][device]") {
    Sandbox sandbox;
    Request request =
        sandbox.request("__global__ void k(const int* from, int* to, int add) { *to = 10 * *from + add; }", R"(
        buffers = { a = { shape = [1] }, b = { shape = [1] } }
        launch = [{ grid = 1, block = 1, args = ["a", "b", "step + 1"] }]
        loop = { count = 4, swap = [["a", "b"]] })");
    request.options.keepFrames = true;
    const Result result = sandbox.process(request);
    CHECK(valuesOf(result, "b") == std::vector<double>{1234});
    CHECK(valuesOf(result, "a") == std::vector<double>{123});
    CHECK(result.outcome()->frameSteps() == std::vector<std::uint64_t>{0, 1, 2, 3});
    CHECK(valuesOf(result, "b", 1) == std::vector<double>{12});
}

TEST_CASE("a buffer larger than the staging memory arrives whole", "[run][device]") {
    const Result result = Sandbox().run(kScaleKernel, replaced(kScaleLaunch, "n = 4", "n = 3500001") +
                                                          "[expect.v]\nvalue = '2 * i'\nrtol = 0\natol = 0");
    CHECK(result.message.empty());
    CHECK(valuesOf(result, "v").back() == 7000000);
}

TEST_CASE("a failed expectation gives the worst element and keeps the buffers", "[run][device]") {
    const Result result = Sandbox().run(kScaleKernel, std::string(kScaleLaunch) +
                                                          "[expect.v]\nvalue = '2 * i + (i == 1) + 5 * (i == 2)'");
    CHECK(result.status == Status::Failed);
    CHECK(result.message == "v differs in 2 of 4 elements; the worst is v[2]: got 4, expected 9; largest error 5, "
                            "tolerance rtol 1e-05 and atol 6e-05");
    CHECK(valuesOf(result, "v").size() == 4);
}

TEST_CASE("after a fault the next run just works", "[run][device]") {
    Sandbox sandbox;
    const Result earlier = sandbox.run(kScaleKernel, kScaleLaunch);
    CHECK(sandbox.run(kScaleKernel, replaced(kScaleLaunch, "values = \"v\"", "values = 'null'")).status ==
          Status::Fault);
    CHECK(valuesOf(earlier, "v").back() == 6);
    checkNextRunWorks(sandbox);
}

TEST_CASE("a failed assert gives its line and thread, with what was printed", "[run][device]") {
    Sandbox sandbox;
    const Result result = sandbox.run("__global__ void k() {\n if (threadIdx.x == 0) printf(\"before\\n\");\n "
                                      "__syncthreads();\n assert(threadIdx.x != 3);\n}",
                                      "[[launch]]\ngrid = 1\nblock = 8");
    CHECK(result.status == Status::Fault);
    CHECK(result.message == "kernel.cu:4: thread (3,0,0) of block (0,0,0) failed the assertion `threadIdx.x != 3`.");
    CHECK(result.ran.value().report.printed == "before\n");
    checkNextRunWorks(sandbox);
}

TEST_CASE("a kernel that never ends is stopped by its time-out or by Stop", "[run][device]") {
    Sandbox sandbox;
    Request request = sandbox.request(kEndlessKernel, kScaleLaunch);
    request.options.timeoutSeconds = 0.3;
    CHECK_THAT(sandbox.process(request).message, says("time-out of 0.3 s"));
    checkNextRunWorks(sandbox);

    request.options.timeoutSeconds = 0;
    std::stop_source stop; // NOLINT(misc-const-correctness): only some libraries let a const one be stopped.
    CHECK(sandbox.process(request, stop.get_token(), {.onProgress = [&](double) { stop.request_stop(); }}).message ==
          "Stopped.");
    checkNextRunWorks(sandbox);
}

TEST_CASE("after any worker is killed the next run just works", "[run][device]") {
    Sandbox sandbox;
    CHECK(sandbox.run(kScaleKernel).status == Status::Ok);
    killWorker(GENERATE(as<std::string>(), "runner", "supervisor", "compiler"));
    CHECK(valuesOf(sandbox.run(replaced(kScaleKernel, "*=", "+="), kScaleLaunch), "v") ==
          std::vector<double>{2, 3, 4, 5});
}

TEST_CASE("a runner that is killed in mid-run is reported", "[run][device]") {
    Sandbox sandbox;
    const auto killRunner = [](double) {
        for (const int id : workerProcesses("runner"))
            ::kill(id, SIGKILL);
    };
    CHECK_THAT(sandbox.process(sandbox.request(kEndlessKernel, kScaleLaunch), {}, {.onProgress = killRunner}).message,
               says("signal 9"));
    checkNextRunWorks(sandbox);
}

TEST_CASE("more than 48 KiB of shared memory needs no opt-in, and an older architecture runs", "[run][device]") {
    const Result result = Sandbox().run("__global__ void k(int* out) { extern __shared__ int s[]; s[15000] = 7; "
                                        "__syncthreads(); *out = s[15000 + threadIdx.x]; }",
                                        "compile.arch = 'compute_75'\nbuffers.out.shape = [1]\n[[launch]]\ngrid = "
                                        "1\nblock = 1\nshared = 64000\nargs = ['out']");
    CHECK(valuesOf(result, "out") == std::vector<double>{7});
}

} // namespace kpad::test
