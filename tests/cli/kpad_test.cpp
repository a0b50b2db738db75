#include "core/data/array_file.h"
#include "core/platform/host.h"
#include "tests/cli/shell.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

struct ScaleProject : Sandbox {
    ScaleProject() {
        write("scale.cu", kScaleKernel);
        write("scale.kpad.toml", std::string(kScaleLaunch) + "[expect.v]\nvalue = 'i < 4 ? 2 * i : 0'\n");
    }
};

} // namespace

TEST_CASE("kpad run shows each buffer's first values and statistics", "[cli][device]") {
    const ScaleProject project;
    const Finished run = shell(project, "kpad run scale.cu --out results --device " + testDevice());
    CHECK(run.exitCode == 0);
    CHECK_THAT(run.output,
               says("scale <<<1, 64>>>") && says("v  f32[4]  ✓ matches: largest error 0, tolerance rtol 1e-05 and atol "
                                                 "4e-05\n  0  2  4  6\n  min 0   max 6   mean 3   no NaN"));
    CHECK(readArrayForm(DataFile(project.path("results/v.npy"))).text() == "f32[4]");
}

TEST_CASE("a remote device is added, listed, used by each command and removed", "[cli][remote]") {
    const ScaleProject project;
    const auto kpad = [&](const std::string& arguments) {
        return shell(project, "XDG_CONFIG_HOME=$PWD/settings kpad " + arguments + " --json 2>/dev/null").json();
    };
    CHECK(kpad("devices --add lab --command 'env \"JOB=my job\"'")["devices"].back()["id"] == "lab/cpu");
    CHECK_THAT(project.read("settings/kernelpad/devices.json"), says("\"format\": 1") && says("\"JOB=my job\""));
    CHECK(kpad("devices --offline")["remotes"][0]["command"] == "env 'JOB=my job' kpad worker");
    for (const std::string command : {"compile", "run --out results", "sweep --over n=3,4", "export -o exported"}) {
        const Json report = kpad(command + " scale.cu --device lab/cpu");
        CHECK(report["status"] == "ok");
        CHECK(report["device"] == "lab/cpu");
    }
    CHECK(readArrayForm(DataFile(project.path("results/v.npy"))).text() == "f32[4]");
    CHECK_THAT(kpad("run scale.cu --device lab,cpu")["message"], says("only a sweep takes several"));
    CHECK(kpad("devices --add bad")["status"] == "bad-input");
    const Json off = kpad("devices --add off --command false");
    CHECK_THAT(off["remotes"].back()["problem"], says("No worker started on off"));
    CHECK(off["status"] == "unavailable");
    CHECK(kpad("run scale.cu --device off")["status"] == "unavailable");
    CHECK(kpad("devices --remove lab")["remotes"].size() == 1);
    CHECK_THAT(kpad("run scale.cu --device lab")["message"], says("There is no device 'lab'"));
}

TEST_CASE("each way of ending has its exit code, its status and one JSON object", "[cli]") {
    const ScaleProject project;
    project.write("broken.cu", "int int");
    project.write("trap.cu", "__global__ void k() { printf(\"\\xff\"); __trap(); }");
    const auto [arguments, exitCode, status] =
        GENERATE(table<std::string, int, std::string>({{"run scale.kpad.toml --threads 2", 0, "ok"},
                                                       {"run scale.cu --set n=2+3", 1, "failed"},
                                                       {"run scale.cu --set m=1", 2, "bad-input"},
                                                       {"run absent.cu", 2, "bad-input"},
                                                       {"run scale.cu --bogus", 2, "bad-input"},
                                                       {"", 2, "bad-input"},
                                                       {"compile scale.cu --arch sm_1", 2, "bad-input"},
                                                       {"compile broken.cu", 3, "compile-error"},
                                                       {"run trap.cu", 4, "fault"},
                                                       {"run scale.cu --device cuda:99", 5, "unavailable"}}));
    CAPTURE(arguments);
    const Finished run = shell(project, "kpad " + arguments + " --json");
    CHECK(run.exitCode == exitCode);
    CHECK(run.json()["status"] == status);
    CHECK(run.json()["message"].get<std::string>().empty() == (exitCode == 0));
}

TEST_CASE("without NVRTC kpad says how to get it", "[cli]") {
    const Finished run = shell(ScaleProject(), "KERNELPAD_CUDA=/nowhere kpad run scale.cu 2>&1");
    CHECK(run.exitCode == 5);
    CHECK_THAT(run.output, says("scripts/fetch-cuda"));
}

TEST_CASE("kpad compile lists the kernels and emits PTX, SASS and a cubin", "[cli]") {
    const ScaleProject project;
    const Json kernel = shell(project, "kpad compile scale.cu --json").json()["kernels"][0];
    CHECK(kernel["symbol"] == "_Z5scalePffi");
    CHECK(kernel["params"][0] == Json{{"name", "values"}, {"type", "float*"}});
    CHECK(kernel["registers"] > 0);
    CHECK_THAT(shell(project, "kpad compile scale.cu --arch sm_86 --emit ptx").output, says(".target sm_86"));
    CHECK_THAT(shell(project, "kpad compile scale.cu --emit sass").output, says("FMUL"));
    shell(project, "kpad compile scale.cu -o scale.cubin");
    CHECK(project.read("scale.cubin")
              .starts_with("\x7f"
                           "ELF"));

    project.write("inc/a.h", "#define A 2\n");
    project.write("needs.cu", "#include <a.h>\nstatic_assert(A + B == 5, \"\");");
    CHECK(shell(project, "kpad compile -I inc -D B=3 needs.cu").exitCode == 0);
}

TEST_CASE("kpad init writes a launch file that runs, and replaces none unasked", "[cli]") {
    const Sandbox sandbox;
    sandbox.write("scale.cu", kScaleKernel);
    CHECK(shell(sandbox, "kpad init scale.cu --set count=77").exitCode == 0);
    const Json report = shell(sandbox, "kpad run scale.kpad.toml --json").json();
    CHECK(report["buffers"][0]["shape"] == Json::array({77}));
    CHECK(report["guessed"].empty());
    CHECK(shell(sandbox, "kpad init scale.cu 2>&1").exitCode == 2);
    CHECK_THAT(sandbox.read("scale.kpad.toml"), says("count = 77"));
}

TEST_CASE("kpad watch runs again when the source is saved", "[cli]") {
    const Finished run = shell(ScaleProject(), R"sh({ timeout 60 kpad watch scale.cu --json >log & }
        await() { until [ "$(wc -l <log)" -ge $1 ] || ! kill -0 $!; do sleep 0.05; done 2>/dev/null; }
        await 1; sed -i 's/\*=/+=/' scale.cu; await 2; kill $!; cat log)sh");
    const auto lineEnd = run.output.find('\n');
    CHECK(Json::parse(run.output.substr(0, lineEnd))["status"] == "ok");
    CHECK(Json::parse(run.output.substr(lineEnd))["buffers"][0]["first"] == Json::array({2, 3, 4, 5}));
}

TEST_CASE("kpad devices always lists the CPU engine", "[cli]") {
    CHECK(shell(Sandbox(), "kpad devices --json").json()["devices"].back()["id"] == "cpu");
}

TEST_CASE("kpad compile gives listings, resources and diffs", "[cli]") {
    const ScaleProject project;
    project.write("other.cu", replaced(kScaleKernel, "*= factor;", "*= factor; printf(\"new\");"));
    CHECK_THAT(shell(project, "kpad compile scale.cu --listing ptx").output,
               says("// scale.cu:3: if (i < count)") && says("[factor]"));
    CHECK(shell(project, "kpad compile scale.cu --json").json()["resources"][0]["occupancy"]["threads"] == 64);
    CHECK_THAT(shell(project, "kpad compile scale.cu --diff other.cu").output,
               says("+   // string \"new\"") && says("+   call"));
    CHECK_THAT(shell(project, "kpad compile scale.cu --diff-options=-ftz=true").output, says("+   mul.ftz.f32"));
    CHECK_THAT(shell(project, "kpad compile scale.cu --diff-arch sm_86").output, says("No differences"));
}

TEST_CASE("kpad bench, sweep and export answer in JSON", "[cli]") {
    const ScaleProject project;
    const Json bench = shell(project, "kpad bench scale.cu --device cpu --json").json();
    CHECK(bench["launches"][0]["time_ms"] == bench["bench"]["median_ms"]);
    CHECK(bench["bench"]["is_gpu_time"] == false);
    const Finished sweep = shell(project, "kpad sweep scale.cu --device cpu --over n=4,6 -o points.csv --json");
    CHECK(sweep.json()["best"]["vars"]["n"] == 4);
    CHECK_THAT(project.read("points.csv"), says("\n6,failed,"));
    CHECK(shell(project, "kpad sweep scale.cu --json").exitCode == 2);
    CHECK(shell(project, "kpad export scale.cu --device cpu --as python --out here --json").json()["file"] ==
          "here/scale_run.py");
    CHECK(shell(project, "cd here && python3 -m py_compile scale_run.py").exitCode == 0);
}

} // namespace kpad::test
