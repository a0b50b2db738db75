#include "core/report/parameter_bytes.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <fmt/format.h>

namespace kpad::test {
namespace {

using Values = std::vector<double>;

/// Evaluates `fetch` for threads 0 to 5, which know themselves as t, over a buffer and a texture's settings.
Result sample(const std::string& fetch, const std::string& buffer, const std::string& settings = {}) {
    return Sandbox().run(
        fmt::format("__global__ void k(cudaTextureObject_t tex, float* out) {{ int t = threadIdx.x; out[t] = {}; }}",
                    fetch),
        fmt::format("buffers = {{ data = {{ {} }}, out = {{ shape = [6] }} }}\n[[launch]]\ngrid = 1\nblock = 6\n"
                    "args = {{ tex = {{ texture = 'data'{} }}, out = 'out' }}",
                    buffer, settings));
}

} // namespace

// The values follow the formulas in the CUDA programming guide's appendix on texture fetching.
TEST_CASE("a texture applies its address and filter modes", "[textures][device]") {
    const std::string line = "shape = [4], fill = '10 * (i + 1)'";
    const std::string unit = ", coordinates = 'normalized'";
    const auto [fetch, buffer, settings, expected] = GENERATE_COPY(table<std::string, std::string, std::string, Values>(
        {{"tex1Dfetch<float>(tex, t - 1)", line, "", {0, 10, 20, 30, 40, 0}},
         {"tex1D<float>(tex, t - 0.5f)", line, "", {10, 10, 20, 30, 40, 40}},
         {"tex1D<float>(tex, t - 0.5f)", line, ", address = 'border'", {0, 10, 20, 30, 40, 0}},
         {"tex1D<float>(tex, (t * 2 - 2.5f) / 4)", line, ", address = 'wrap'" + unit, {20, 40, 20, 40, 20, 40}},
         {"tex1D<float>(tex, (t * 2 - 2.5f) / 4)", line, ", address = 'mirror'" + unit, {30, 10, 20, 40, 30, 10}},
         {"tex1D<float>(tex, t - 0.25f)", line, ", filter = 'linear'", {10, 12.5, 22.5, 32.5, 40, 40}},
         {"tex1D<float>(tex, t / 4.0f)",
          line,
          ", filter = 'linear', address = 'wrap'" + unit,
          {25, 15, 25, 35, 25, 15}},
         {"tex2D<float>(tex, 1.0f, t * 0.5f)",
          "shape = [2, 3], fill = '8 * i'",
          ", filter = 'linear', address = ['clamp', 'border']",
          {2, 4, 16, 28, 14, 0}},
         {"tex3D<float>(tex, 1.0f, 1.0f, t * 0.5f)",
          "shape = [2, 2, 2], fill = 'i'",
          ", filter = 'linear'",
          {1.5, 1.5, 3.5, 5.5, 5.5, 5.5}},
         {"tex2D<int2>(tex, t, 1).y", "type = 'i16', shape = [2, 3, 2], fill = '-i'", "", {-7, -9, -11, -11, -11, -11}},
         {"rintf(255 * tex2D<float4>(tex, t, 0).w)",
          "type = 'u8', shape = [1, 6, 4], fill = 'i * 10'",
          "",
          {30, 70, 110, 150, 190, 230}},
         {"tex1Dfetch<float>(tex, t)",
          "type = 'f16', shape = [2, 3], fill = 'i / 4.0'",
          "",
          {0, 0.25, 0.5, 0.75, 1, 1.25}}}));
    CAPTURE(fetch, settings);
    CHECK(valuesOf(sample(fetch, buffer, settings), "out") == expected);
}

TEST_CASE("a texture that a GPU would refuse is refused by name", "[textures]") {
    const auto [buffer, settings, cause] = GENERATE(table<std::string, std::string, std::string>(
        {{"shape = [4, 4]", ", address = 'wrap'", "only with coordinates"},
         {"shape = [4, 4]", ", filter = 'cubic'", "'cubic' is no value for filter"},
         {"shape = [4, 4]", ", filtre = 'linear'", "no setting 'filtre'"},
         {"shape = [4, 4, 3]", "", "1, 2 or 4 channels"},
         {"shape = [16]", "", "the kernel uses 2"},
         {"shape = [4, 4], type = 'f64'", "", "holds f64"},
         {"shape = [4, 4], type = 'i32'", "", "Only 8- and 16-bit"}}));
    const Result result = sample("tex2D<float>(tex, t, 0)", buffer, settings);
    CHECK(result.status == Status::BadInput);
    CHECK_THAT(result.message, says("args.tex") && says(cause));
}

TEST_CASE("a surface is its buffer, from launch to launch", "[textures][device]") {
    const Result result = Sandbox().run(
        R"(
        __global__ void write(cudaSurfaceObject_t s) { surf2Dwrite(threadIdx.x + 1.0f, s, 4 * threadIdx.x, 1, cudaBoundaryModeZero); }
        __global__ void twice(float* p) { p[threadIdx.x] *= 2; }
        __global__ void read(cudaTextureObject_t t, cudaSurfaceObject_t s, cudaSurfaceObject_t cube, cudaSurfaceObject_t line) {
            surf3Dwrite(tex2D<float>(t, threadIdx.x, 1) + surf2Dread<float>(s, 400, 9, cudaBoundaryModeClamp), cube, 0, threadIdx.x, 1);
            surf1Dwrite(make_uchar2(threadIdx.x, 9), line, 2 * threadIdx.x);
        })",
        R"(buffers = { a = { shape = [2, 2] }, cube = { shape = [2, 2, 1] }, line = { type = "u8", shape = [2, 2] } }
        launch = [{ kernel = "write", grid = 1, block = 3, args = ["a"] }, { kernel = "twice", grid = 1, block = 4, args = ["a"] },
                  { kernel = "read", grid = 1, block = 2, args = ["a", "a", "cube", "line"] }])");
    CHECK(valuesOf(result, "a") == Values{0, 0, 2, 4});
    CHECK(valuesOf(result, "cube") == Values{0, 0, 6, 8});
    CHECK(valuesOf(result, "line") == Values{0, 9, 1, 9});
}

TEST_CASE("a surface access past the edge is a fault", "[textures][device]") {
    const Result result = Sandbox().run("__global__ void k(cudaSurfaceObject_t s) { surf1Dwrite(1.0f, s, 64); }",
                                        "buffers.a.shape = [4]\n[[launch]]\ngrid = 1\nblock = 1\nargs = ['a']");
    CHECK(result.status == Status::Fault);
}

TEST_CASE("textures and surfaces are guessed from how the kernel uses them", "[textures][guess][device]") {
    const Result result =
        Sandbox().run(R"(__global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out, int w, int h) {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x < w && y < h) surf2Dwrite(tex2D<float4>(in, x, y), out, 16 * x, y);
    })");
    CHECK(result.plan()->buffers[0].form.text() == "f32[256, 256, 4]");
    CHECK(valuesOf(result, "out") == valuesOf(result, "in"));
}

TEST_CASE("module variables are set and read back", "[parameters][device]") {
    const Result result = Sandbox().run(
        R"(__constant__ float weights[2] = {5, 6};
        namespace stats { __device__ int total[2][1]; }
        __global__ void k() { stats::total[threadIdx.x][0] += weights[threadIdx.x]; })",
        "symbols.total = 100\n[[launch]]\ngrid = 1\nblock = 2\n[expect.'stats::total']\nvalue = '105 + i'");
    CHECK(result.status == Status::Ok);
    CHECK(valuesOf(result, "stats::total", Outcome::kBefore) == Values{100, 100});
    CHECK(valuesOf(result, "weights") == Values{5, 6});
}

TEST_CASE("a buffer of structs is filled and read by field", "[parameters][device]") {
    const std::string source = R"(struct Item { char tag; float2 at; double mass[2]; };
        __global__ void k(Item* items) { Item& it = items[threadIdx.x]; it.mass[1] = it.tag + it.at.x + it.at.y + it.mass[0]; })";
    const std::string launch = "[buffers.items]\nshape = [3]\nfields = { tag = '-i', at = 10, 'mass[0]' = '0.5' "
                               "}\n[[launch]]\ngrid = 1\nblock = 3\nargs = ['items']";
    const Result result = Sandbox().run(source, launch);
    REQUIRE(result.outcome());
    CHECK(namesOf(result.plan()->buffers[0].records.fields) ==
          std::vector<std::string>{"tag", "at.x", "at.y", "mass[0]", "mass[1]"});
    const Bytes last = result.outcome()->slice(0, Slice::line(0, 3), {Outcome::kAfter, 4});
    CHECK(loadAs<std::array<double, 3>>(last.data()) == std::array{20.5, 19.5, 18.5});
    CHECK_THAT(Sandbox().bind(source, replaced(launch, "tag =", "tap =")).message,
               says("no field 'tap'. Did you mean 'tag'?"));
}

TEST_CASE("a table's columns are the fields of mixed structs, in and out", "[parameters]") {
    Sandbox sandbox;
    const std::string source =
        "struct P { float x; int id; double m; }; __global__ void k(P* p) { p[1].m += p[0].id; }";
    const std::string launch = "buffers.p.file = 'p.csv'\n[[launch]]\ngrid = 1\nblock = 1\nargs = ['p']";
    sandbox.write("p.csv", GENERATE("id,x,m\n700,1.5,3\n8,2.5,0.25\n", "1.5,700,3\n2.5,8,0.25\n"));
    const Result result = sandbox.run(source, launch);
    REQUIRE(result.outcome());
    result.outcome()->save(0, sandbox.path("out.csv"));
    CHECK(readFile(sandbox.path("out.csv"), 100) == "x,id,m\n1.5,700,3\n2.5,8,700.25\n");
    sandbox.write("p.csv", "a,b\n1.5,2\n");
    CHECK_THAT(sandbox.bind(source, launch).message, says("one for each of x, id, m"));
}

TEST_CASE("8-bit floats are numbers, as arguments and in buffers", "[parameters][device]") {
    const Result result =
        Sandbox().run(R"(#include <cuda_fp8.h>
        __global__ void k(const __nv_fp8_e4m3* in, __nv_fp8_e5m2 gain, float* out) { out[threadIdx.x] = float(in[threadIdx.x]) * float(gain); })",
                      "buffers = { in = { shape = [3], fill = '1.125 + 300 * i' }, out = { shape = [3] } }\n"
                      "[[launch]]\ngrid = 1\nblock = 3\nargs = ['in', -0.5, 'out']");
    CHECK(valuesOf(result, "out") == Values{-0.5625, -144, -224});
}

TEST_CASE("the parameter bytes are listed by offset, word and field", "[parameters]") {
    const Result result = Sandbox().bind(
        "struct S { char a; short b; unsigned low : 3, high : 5; };\n__global__ void k(S s, float f, float* p) {}",
        "buffers.v.shape = [4]\n[[launch]]\ngrid = 1\nblock = 1\nargs = [{ a = 1, b = -2, low = 5, high = 1 }, 1.5, 'v "
        "+ 2']");
    CHECK(parameterListing(*result.plan(), *result.program()) ==
          "k: 24 bytes\n"
          "     0  0xfffe0001  s.a = 1, s.b = -2\n"
          "     4  0x0000000d  s.low in bits 0–2, s.high in bits 3–7\n"
          "     8  0x3fc00000  f = 1.5\n"
          "    12  0x00000000  padding\n"
          "    16  0x????????  p → v + 2\n"
          "    20  0x????????  p, high word\n");
}

} // namespace kpad::test
