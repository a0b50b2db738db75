#include "core/device/cuda/driver.h"
#include "core/device/cuda/module.h"
#include "core/gpu/occupancy.h"
#include "tests/core/inspect/inspected.h"

namespace kpad::test {
namespace {

using namespace inspect;

/// "double:3 spill:1"
std::string hintsFor(const std::string& body, const std::string& launchText = {}) {
    Sandbox sandbox;
    std::string kinds;
    for (const Hint& hint :
         inspected(sandbox, "__global__ void k(float* x, int n, int d) {\n" + body + "\n}", launchText)->hints(""))
        kinds += fmt::format("{}{}:{}", kinds.empty() ? "" : " ", hint.kind, hint.place.line);
    return kinds;
}

constexpr const char* kHungry = R"(float4 a[24]; volatile float* v = x;
#pragma unroll
for (int i = 0; i < 24; ++i) a[i] = {v[threadIdx.x + i], v[threadIdx.x + 99 * i], v[threadIdx.x + 7 * i], 1};
#pragma unroll
for (int i = 0; i < 24; ++i) v[i] = a[i].x * a[23 - i].y + a[(i + 5) % 24].z;)";

} // namespace

TEST_CASE("a hint stands only where the code proves it", "[inspect][hints]") {
    const auto [body, expected] = GENERATE(table<std::string, std::string>({
        {"float a[64];\nfor (int i = 0; i < 64; ++i) a[i] = x[i];\nx[0] = a[threadIdx.x];",
         ""}, // ptxas picks from registers.
        {"float a[64] = {};\nfor (int i = 0; i < n; ++i) a[int(x[i])] += 1;\nx[0] = a[d];",
         "local-array:3 local-array:4"},
        {"float a[4];\nfor (int i = 0; i < 4; ++i) a[i] = x[i];\nx[0] = a[1] + a[3];", ""},
        {"printf(\"%f %d\\n\", x[0], n);\nx[1] = sinf(x[2]) + tanf(x[3]);", ""},
        {"x[0] = x[1] * 0.3 + x[2];", "double:2"},
        {"x[0] = n * 0.3;", "double:2"},
        {"x[0] = x[1] * 0.3f + x[2];", ""},
        {"x[0] = x[1] * 0.5;", ""}, // The compiler sees that a float gives the same.
        {"for (int i = 0; i < n; ++i)\nx[i] = i / d;", "division:3"},
        {"for (int i = 0; i < n; ++i)\nx[i] = i % 7 + x[i] / d;", ""},
        {"x[0] = n / d;", ""},
        {"for (size_t i = 0; i < n; ++i)\nx[i] = x[i / size_t(x[99])];", "division:3"},
        {kHungry, ""},
    }));
    CAPTURE(body);
    CHECK(hintsFor(body) == expected);
}

TEST_CASE("spills are hinted at, and doubles are not in a kernel that is about doubles", "[inspect][hints]") {
    CHECK(hintsFor(kHungry, "[compile]\noptions = ['--maxrregcount=24']") == "spill:1");
    Sandbox sandbox;
    CHECK(inspected(sandbox, "__global__ void k(double* sum, float* x) { *sum += *x * 0.3; }")->hints("").empty());
}

TEST_CASE("resources and the mix come with their changes", "[inspect]") {
    const std::string source =
        "__constant__ float w[5], unused[9];\n__global__ void k(float* x) { __shared__ float s[64];\n"
        "s[threadIdx.x] = w[threadIdx.x]; __syncthreads(); x[0] = s[1]; }";
    Sandbox sandbox;
    const auto before = inspected(sandbox, source);
    const auto after = inspected(sandbox, replaced(replaced(source, "64", "96"), "x[0] =", "x[9] = x[0] ="));
    const KernelFigures figures = figuresOf(*after, after->program().kernels[0], before.get(), true);
    CHECK(findNamed(figures.resources, "shared memory")->value == 96 * 4);
    CHECK(findNamed(figures.resources, "shared memory")->changeText() == "+128 B");
    CHECK(findNamed(figures.resources, "constant memory")->value == 5 * 4);
    for (const Figures& mix : {figures.ptxMix, figures.sassMix}) {
        CHECK(findNamed(mix, "global")->value == 2);
        CHECK(findNamed(mix, "global")->change == 1);
        CHECK(findNamed(mix, "other")->value == 0);
    }
}

TEST_CASE("occupancy names what limits it", "[inspect]") {
    // An sm_80 multiprocessor has 64 warps, 32 blocks, 65,536 registers and 164 KiB, of which each block takes 1 KiB
    // more.
    const auto [registers, threads, shared, blocks, limit] =
        GENERATE(table<unsigned, unsigned, unsigned, unsigned, std::string>({{64, 256, 0, 4, "registers"},
                                                                             {32, 128, 40 << 10, 4, "shared memory"},
                                                                             {16, 32, 0, 32, "block count"},
                                                                             {16, 768, 0, 2, "block size"}}));
    const Occupancy occupancy = occupancyOf(GpuModel::ofArchitecture(80), {threads, registers, shared});
    CHECK(occupancy.blocks == blocks);
    CHECK(occupancy.limitedBy == std::vector{limit});
}

TEST_CASE("occupancy is the driver's own", "[.][inspect][gpu]") {
    Sandbox sandbox;
    const auto cap = GENERATE(24, 40, 72, 128);
    const auto extra =
        GENERATE(as<std::string>(), "", "__shared__ float s[3001]; s[n] = 1; __syncthreads(); x[1] = s[d];",
                 "asm volatile(\"bar.sync 9;\");");
    const Result result =
        sandbox.compile(fmt::format("__global__ void k(float* x, int n, int d) {{ {}\n{} }}", kHungry, extra),
                        fmt::format("[compile]\noptions = ['--maxrregcount={}']", cap));
    const Kernel& kernel = result.program()->kernels.at(0);
    const cuda::Context context(0);
    const auto module = cuda::loadModule(result.program()->code);
    CUfunction function = nullptr;
    cuda::check(cuda::driver().cuModuleGetFunction(&function, module.get(), kernel.symbol.c_str()), "find it");
    const auto most = static_cast<int>(result.inputs.device.limits.sharedBytesPerBlock - kernel.sharedBytes);
    cuda::check(cuda::driver().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most),
                "opt in");
    for (const int shared : {0, 100, 7000, 31000, 57000, most}) {
        for (int threads = 1; threads <= 1024; threads += 31) {
            int expected = 0;
            cuda::check(cuda::driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&expected, function, threads,
                                                                                   std::size_t(shared)),
                        "ask");
            CAPTURE(cap, extra, shared, threads);
            for (const GpuModel& limits :
                 {result.inputs.device.limits, GpuModel::ofArchitecture(result.inputs.device.architecture)})
                REQUIRE(occupancyOf(limits, kernel.resourcesOfBlock(std::uint64_t(threads), std::uint64_t(shared)))
                            .blocks == std::uint64_t(expected));
        }
    }
}

} // namespace kpad::test
