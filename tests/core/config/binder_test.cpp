#include "core/data/array_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {

TEST_CASE("each mistake is reported before the launch, by field and with its limit", "[bind]") {
    const auto [from, to, field, cause] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{"block = 64", "block = [64, 32]", "launch.0.block", "at most 1024"},
         {"block = 64", "block = [1, 1, 65]", "launch.0.block", "at most 64"},
         {"block = 64", "block = 0", "launch.0.block", "at least 1"},
         {"\"cdiv(n, 64)\"", "[1, 70000]", "launch.0.grid", "at most 65535"},
         {"block = 64", "block = 64\nshared = 1e6", "launch.0.shared", "1000000 bytes"},
         {"block = 64", "block = 64\nkernel = 'scael'", "launch.0.kernel", "The source has scale"},
         {"factor = 2", "factr = 2", "launch.0.args", "Did you mean 'factor'"},
         {"factor = 2, ", "", "launch.0.args.factor", "needs a value"},
         {"factor = 2", "factor = 1e39", "launch.0.args.factor", "does not fit"},
         {"factor = 2", "factor = 'v'", "launch.0.args.factor", "v is a buffer"},
         {"count = \"n\"", "count = 2.5", "launch.0.args.count", "not a whole number"},
         {"count = \"n\"", "count = 2147483648", "launch.0.args.count", "does not fit"},
         {"values = \"v\"", "values = 'w'", "launch.0.args.values", "no buffer 'w'"},
         {"values = \"v\"", "values = 'v + 5'", "launch.0.args.values", "4 elements"},
         {"fill = \"i\"", "type = 'f64'", "launch.0.args.values", "holds f64"},
         {"fill = \"i\"", "type = 'float'", "buffers.v.type", "The types are"},
         {"fill = \"i\"", "file = 'absent.npy'", "buffers.v.file", "absent.npy"},
         {"fill = \"i\"", "fill = 'j'", "buffers.v.fill", "no var 'j'"},
         {"[\"n\"]", "[1e7, 1e7]", "buffers.v.shape", "larger than the limit"},
         {"n = 4", "n = '1 / 0'", "vars.n", "divides by zero"},
         {"[vars]", "loop.count = 0\n[vars]", "loop.count", "at least 1"},
         {"[vars]", "symbols.gain = 1\n[vars]", "symbols.gain", "no __constant__"},
         {"[vars]", "expect.w.value = 1\n[vars]", "expect.w", "no buffer 'w'"},
         {"[vars]", "buffers.'../x'.shape = [1]\n[vars]", "buffers.../x", "letters, digits"}}));
    static Sandbox sandbox;
    const Result result = sandbox.bind(kScaleKernel, replaced(kScaleLaunch, from, to));
    CAPTURE(to, result.message);
    CHECK(result.status == Status::BadInput);
    REQUIRE(result.inputs.fields.problems.size() == 1);
    CHECK(result.inputs.fields.problems[0].field == field);
    CHECK_THAT(result.message, says(cause));
}

TEST_CASE("a block that has too few registers is explained with the limit", "[bind][device]") {
    const std::string hungry = R"(__global__ void k(float* v) {
        float held[96];
        for (int i = 0; i < 96; ++i) held[i] = ((volatile float*)v)[i];
        for (int i = 0; i < 96; ++i) ((volatile float*)v)[95 - i] = held[i];
    })";
    Sandbox sandbox;
    const std::string launch = "buffers.v.shape = [96]\n[[launch]]\ngrid = 1\nblock = 1024\nargs = ['v']";
    CHECK_THAT(sandbox.run(hungry, launch).message,
               says("registers a thread") && says("65536") && says("at most 512 threads"));
    CHECK(sandbox.run(hungry, replaced(launch, "1024", "512")).message.empty());
    CHECK_THAT(sandbox.run(replaced(hungry, "void", "void __launch_bounds__(128)"), launch).message,
               says("__launch_bounds__") && says("128"));
}

TEST_CASE("every member of a struct reaches the kernel", "[bind][device]") {
    const Result result = Sandbox().run(R"(
        #include <cuda_fp16.h>
        enum class Mode : short { Off, Slow = -2, Fast = 7 };
        struct Base { char tag; };
        struct Job : Base {
            double weights[2]; float3 origin; const int* source; Mode mode; __half gain; bool flag;
            unsigned low : 3; int high : 5; union { int whole; float real; } either; struct { short a, b; } pairs[2];
        };
        __global__ void k(signed char first, Job job, unsigned long long last, double* out) {
            double all[] = {(double)first, (double)job.tag, job.weights[1], job.origin.z, (double)*job.source, (double)job.mode,
                            (double)__half2float(job.gain), (double)job.flag, (double)job.low, (double)job.high, job.either.real,
                            (double)job.pairs[1].a, (double)(last >> 60)};
            for (double value : all) *out++ = value;
        })",
                                        R"(
        buffers.out.shape = [13]
        buffers.numbers = { shape = [4], fill = "10 * i" }
        [[launch]]
        grid = 1
        block = 1
        [launch.args]
        first = -128
        last = "0xffffffffffffffff"
        out = "out"
        [launch.args.job]
        tag = 65
        weights = [1, 2.5]
        origin = { x = 0, y = 0, z = "1.0 / 4" }
        source = "numbers + 3"
        mode = "Slow"
        gain = 1.5
        flag = true
        low = 5
        high = -16
        either = { real = 0.125 }
        pairs = [{ a = 1, b = 2 }, [3, 4]])");
    CHECK(valuesOf(result, "out") == std::vector<double>{-128, 65, 2.5, 0.25, 30, -2, 1.5, 1, 5, -16, 0.125, 3, 15});
}

TEST_CASE("an earlier launch can build a struct that a later one takes by value", "[bind][device]") {
    const Result result = Sandbox().run(R"(
        struct Params { float* out; int value; };
        __global__ void build(Params* params, float* out) { *params = {out, 42}; }
        __global__ void use(Params params) { *params.out = params.value; })",
                                        R"(
        buffers = { params = { shape = [1] }, out = { shape = [1] } }
        launch = [{ kernel = "build", grid = 1, block = 1, args = ["params", "out"] }, { kernel = "use", grid = 1, block = 1, args = ["*params"] }])");
    CHECK(valuesOf(result, "out") == std::vector<double>{42});
}

TEST_CASE("a buffer takes its form from its file, or from what the parameter points to", "[bind]") {
    Sandbox sandbox;
    const std::vector<double> stored{1, 2, 3, 4, 5, 6};
    writeArray(sandbox.path("in.npy"), "a", {ElementType::F64, {2, 3}}, std::as_bytes(std::span(stored)));
    const Result result = sandbox.run("__global__ void k(const double* a, const short* b, float4* c) {}", R"(
        buffers = { a = { file = "in.npy" }, b = { file = "in.npy", type = "i16", order = "column" }, c = { shape = [5] } }
        launch = [{ grid = 1, block = 1, args = ["a", "b", "c"] }])");
    CHECK(valuesOf(result, "b") == std::vector<double>{1, 4, 2, 5, 3, 6});
    CHECK(result.plan()->buffers[0].form.text() == "f64[2, 3]");
    CHECK(result.plan()->buffers[2].form.text() == "f32[5, 4]");
}

} // namespace kpad::test
