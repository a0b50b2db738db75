#include "core/base/text.h"
#include "core/features/export/export.h"
#include "core/platform/host.h"
#include "core/session/analyses.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

constexpr const char* kSource = R"(__global__ void twice(const int* in, int* out, int count) {
    if (threadIdx.x < count)
        out[threadIdx.x] = 2 * in[threadIdx.x];
}
__global__ void serial(const int* in, int* out, int count) {
    for (int i = 0; i < 8; ++i)
        out[i] = in[i] + in[i];
})";

std::string launchWith(int count, const std::string& expectation) {
    return fmt::format(
        "vars.gain = 2\nbuffers.in = {{ shape = [8], fill = 'i' }}\nbuffers.out.shape = [8]\n"
        "launch = [{{ kernel = 'twice', grid = 1, block = 32, args = ['in', 'out', {}] }}]\n[expect.out]\n{}",
        count, expectation);
}

} // namespace

TEST_CASE("each kind of expectation passes a right kernel, and marks what a wrong one missed", "[expect][device]") {
    const std::string expectation =
        GENERATE("value = 'i < 8 ? gain * in[i] + out[i] : in[99]'", "kernel = 'serial'\nblock = 1",
                 "kernel = 'serial'\ndevice = 'cpu'\nblock = 1", "python = 'ref.py:doubled'");
    CAPTURE(expectation);
    Sandbox sandbox;
    sandbox.write(
        "ref.py",
        "def doubled(gain, out):\n    import numpy\n    print('hello')\n    return gain * numpy.arange(out.size)\n");
    const auto run = [&](int count) {
        Request request = sandbox.request(kSource, launchWith(count, expectation));
        request.trustsPython = true;
        return sandbox.process(request);
    };
    CHECK(run(8).message.empty());
    const Result wrong = run(5);
    REQUIRE_THAT(wrong.message, says("3 of 8") && says("out[7]: got 0, expected 14") && says("3 never written"));
    CHECK(wrong.outcome()->verdictOf(1)->worst.at(2).index == 5);
    // out[0] was given the 0 that it had.
    const std::byte both = kMismatch | kUnwritten;
    CHECK(wrong.outcome()->slice(1, Slice::line(0, 8), Outcome::kMarks) == Bytes{{}, {}, {}, {}, {}, both, both, both});
}

TEST_CASE("an expectation that cannot be had says why", "[expect]") {
    const auto [expectation, reason] = GENERATE(table<std::string, std::string>({
        {"value = 'in[i + 1]'", "At i = 7 it reads in[8]"},
        {"value = 'in'", "Write in[i]"},
        {"value = 'nope[i]'", "no buffer 'nope'"},
        {"kernel = 'nope'", "no kernel 'nope'"},
        {"value = '1'\nkernel = 'serial'", "one of"},
        {"python = 'ref.py'", "its function"},
        {"python = 'ref.py:short'", "gave 2 elements"},
        {"python = 'ref.py:broken'", "ZeroDivisionError"},
        {"kernel = 'twice'", "compared with itself"},
        {"value = 'out_after[ i ]'", "with itself"},
        {"value = '(out_after[(i)])'", "with itself"},
        {"kernel = 'serial'\nargs = ['in', 'in', 8]", "is not given out"},
        {"value = 1\nblock = 2", "reference kernel"},
    }));
    Sandbox sandbox;
    sandbox.write("ref.py", "def short():\n    return [1, 2]\ndef broken():\n    return 1 / 0\n");
    Request request = sandbox.request(kSource, launchWith(8, expectation));
    request.trustsPython = true;
    const Result result = sandbox.process(request);
    CHECK(result.status == Status::BadInput);
    CHECK_THAT(result.message, says(reason));
}

TEST_CASE("Python that is not trusted is not even imported", "[expect]") {
    Sandbox sandbox;
    sandbox.write("ref.py",
                  fmt::format("open('{}', 'w')\ndef f():\n    return [0] * 8\n", sandbox.path("ran").string()));
    const Result result = sandbox.run(kSource, launchWith(8, "python = 'ref.py:f'"));
    CHECK_THAT(result.message, says("trust"));
    CHECK(valuesOf(result, "out")[7] == 14);
    CHECK_FALSE(fs::exists(sandbox.path("ran")));
}

TEST_CASE("a reference follows what it imports, and its neighbours shadow nothing", "[expect]") {
    Sandbox sandbox;
    sandbox.write("numpy.py", "raise SystemExit('shadowed')\n");
    sandbox.write("ref.py", "import helper\ndef f():\n    return [helper.GAIN * i for i in range(8)]\n");
    Request request = sandbox.request(kSource, launchWith(8, "python = 'ref.py:f'"));
    request.trustsPython = true;
    for (const int gain : {2, 3}) {
        sandbox.write("helper.py", fmt::format("GAIN = {}\n", gain));
        CHECK(sandbox.process(request).status == (gain == 2 ? Status::Ok : Status::Failed));
    }
}

TEST_CASE("the engine is no reference for a run on the engine", "[expect]") {
    Sandbox sandbox;
    Request request = sandbox.request(kSource, launchWith(8, "device = 'cpu'"));
    request.device = "cpu";
    const Result result = sandbox.process(request);
    CHECK(result.status == Status::Unavailable);
    CHECK(result.ran.value().report.verdicts.empty());
    const CheckResult checked = runAndCheck(sandbox.session(), request);
    CHECK(checked.status == Status::Ok);
    CHECK_THAT(join(checked.notes, " "), says("expect.out is not checked"));
}

TEST_CASE("Python gets and gives the values of narrow floats, in the buffer's shape", "[expect]") {
    Sandbox sandbox;
    sandbox.write("ref.py", "def same(x):\n    assert x.tolist() == [[0, 1, 2], [3, 4, 5]]\n    return x\n"
                            "def whole(x):\n    return x.astype('u1'), \n"
                            "def turned(x):\n    return x.T\n");
    const std::string type = GENERATE("bf16", "e4m3", "e5m2");
    const auto run = [&](const std::string& function) {
        Request request = sandbox.request(
            "__global__ void k(void* x) {}",
            fmt::format("buffers.x = {{ type = '{}', shape = [2, 3], fill = 'i' }}\nexpect.x.python = 'ref.py:{}'\n"
                        "launch = [{{ grid = 1, block = 1, args = ['x'] }}]",
                        type, function));
        request.trustsPython = true;
        return sandbox.process(request).message;
    };
    CHECK(run("same").empty());
    CHECK(run("whole").empty());
    CHECK_THAT(run("turned"), says("[3, 2]") && says("[2, 3]"));
}

TEST_CASE("trust is in the content of a reference and of what it imports", "[expect]") {
    Sandbox sandbox;
    const std::string reference = "from tools import gains\nimport subprocess\n"
                                  "def f():\n    return [gains.GAIN * i for i in range(8)]\n";
    for (const std::string folder : {"", "copy/"}) {
        sandbox.write(folder + "ref.py", reference);
        sandbox.write(folder + "tools/gains.py", "GAIN = 2\n");
    }
    const std::string trusted = readPythonCode(sandbox.path("ref.py")).content;
    const auto run = [&](const std::string& file) {
        Request request = sandbox.request(kSource, launchWith(8, fmt::format("python = '{}:f'", file)));
        request.isTrusted = [&](const PythonCode& code) { return code.content == trusted; };
        return sandbox.process(request);
    };
    // Python's own subprocess module tries to import this one.
    sandbox.write("copy/msvcrt.py", "raise SystemExit('planted')\n");
    CHECK(run("ref.py").message.empty());
    CHECK(run("copy/ref.py").message.empty());
    const std::string changed = GENERATE("ref.py", "tools/gains.py", "tools/__init__.py");
    sandbox.write(changed, "raise SystemExit('changed')\n");
    const Result result = run("ref.py");
    CHECK_THAT(result.message, says("until you trust it"));
    CHECK(contains(result.inputs.untrusted.at(0).files, sandbox.path(changed)));
}

TEST_CASE("a reference is run again when a file that it read has changed", "[expect]") {
    Sandbox sandbox;
    const fs::path gain = sandbox.write("data/gain.txt", "2");
    sandbox.write("code/ref.py",
                  fmt::format("def f():\n    return [int(open('{}').read()) * i for i in range(8)]\n", gain.string()));
    Request request = sandbox.request(kSource, launchWith(8, "python = 'code/ref.py:f'"));
    request.trustsPython = true;
    const Result result = sandbox.process(request);
    CHECK(result.status == Status::Ok);
    CHECK(contains(result.inputs.filesRead(), gain));
    sandbox.write("data/gain.txt", "3");
    CHECK(sandbox.process(request).status == Status::Failed);
}

TEST_CASE("a write just outside a buffer names it", "[run][device]") {
    const auto index = GENERATE(8, 11, -1);
    const Result result = Sandbox().run(replaced(kSource, "out[threadIdx.x] =", fmt::format("out[{}] =", index)),
                                        launchWith(1, "value = 0"));
    CHECK(result.status == Status::Fault);
    CHECK_THAT(result.message, says(fmt::format("out[{}]", index)));
}

TEST_CASE("the other device gives the same outputs", "[.][expect][gpu]") {
    const Result result = Sandbox().run(kSource, launchWith(8, "device = 'other'"));
    CHECK(result.message.empty());
    CHECK(result.ran.value().report.verdicts.size() == 1);
}

TEST_CASE("an export holds its headers, and writes nothing outside its folder", "[export]") {
    Sandbox sandbox;
    sandbox.write("deep/two.cuh", "#pragma once\n#define TWO 2\n");
    sandbox.write("private.txt", "secret");
    const std::string source =
        "#if 0\n#include \"private.txt\"\n#endif\n#include \"deep/../deep/two.cuh\"\n#include <vector>\n" +
        replaced(kSource, "2 *", "TWO *") + "\nint main() { return missing(); }\n";
    const Result run = sandbox.run(source, launchWith(8, "value = '2 * i'"));
    const fs::path folder = sandbox.path("out");
    for (const fs::path& file : exportRun(run, ExportForm::Cuda, folder, false))
        CHECK(file.parent_path() == folder);
    CHECK_THAT(sandbox.read("out/kernel_main.cu"), says("#define TWO 2") &&
                                                       says("kpad::launch(::twice, dim3(1, 1, 1), dim3(32, 1, 1)") &&
                                                       !says("missing") && !says("secret"));
    CHECK(sandbox.read("out/kernel.out.expected.bin").at(28) == 14);
    CHECK_THROWS_WITH(exportRun(run, ExportForm::Cuda, folder, false), says("exists already"));

    fs::create_symlink(sandbox.write("precious", "mine"), folder / "kernel_run.py");
    CHECK_THROWS_WITH(exportRun(run, ExportForm::Python, folder, true), says("is a link"));
    CHECK(sandbox.read("precious") == "mine");
    CHECK(
        sandbox.run(source, replaced(launchWith(8, "value = 0"), "vars.gain", "buffers.'../up'.shape = [1]\nvars.gain"))
            .status == Status::BadInput);
}

} // namespace kpad::test
