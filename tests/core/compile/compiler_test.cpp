#include "core/compile/options.h"
#include "core/program/kernel_names.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

std::string signatureOf(const Kernel& kernel) {
    std::string text = kernel.name + ":";
    for (const Field& parameter : kernel.parameters)
        text += fmt::format(" {} {}@{}", parameter.typeName, parameter.name, parameter.offset);
    return text;
}

} // namespace

TEST_CASE("signatures come from the compiler, whatever the linkage", "[compile]") {
    const Result result = Sandbox().compile(R"(
        typedef double real;
        extern "C" __global__ void plain(char c, const real* __restrict__ x, int) {}
        namespace ns { template <class T, int N> __global__ void generic(T* out, size_t n) {} }
        namespace { __global__ void hidden(bool flag) {} }
        __global__ void twice(int a) {}
        __global__ void twice(float a) {})",
                                            "[[launch]]\nkernel = \"ns::generic<unsigned, 1 + 2>\"");
    REQUIRE(result.message.empty());
    const Program& program = *result.program();
    CHECK(signatureOf(findKernel(program, "plain")) == "plain: char c@0 const real* x@8 int arg2@16");
    CHECK(signatureOf(findKernel(program, "ns::generic<unsigned,1+2>")) ==
          "ns::generic<unsigned int, 3>: unsigned int* out@0 size_t n@8");
    CHECK(signatureOf(findKernel(program, "hidden")) == "hidden: bool flag@0");
    CHECK(findKernel(program, "twice(float)").parameters.at(0).scalar == ElementType::F32);
    CHECK_THROWS_WITH(findKernel(program, "twice"), says("twice(int) or twice(float)"));
    CHECK_THROWS_WITH(findKernel(program, "absent"), says("The source has plain"));
}

TEST_CASE("errors and warnings have their file, line and column", "[compile]") {
    Sandbox sandbox;
    sandbox.write("inner.cuh", "template <class T> __device__ void f(T x) {\n  x.y;\n}\n");
    const Result result =
        sandbox.compile("#include \"inner.cuh\"\n__global__ void k() {\n    int a = missing;\n    f(1);\n}\n");
    CHECK(result.status == Status::CompileError);
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : result.diagnostics())
        lines.push_back(diagnostic.text().substr(0, diagnostic.text().find(':', diagnostic.text().find(' '))));
    CHECK(lines == std::vector<std::string>{"kernel.cu:3:13: error", "inner.cuh:2:3: error", "kernel.cu:4: note"});
    CHECK(sandbox.compile("__global__ void k() {\n int unused;\n}")
              .diagnostics()
              .at(0)
              .text()
              .starts_with("kernel.cu:2:6: warning"));
}

TEST_CASE("a missing brace is reported on the last line", "[compile]") {
    CHECK(Sandbox().compile("__global__ void k() {\n  return;\n\n").message ==
          "kernel.cu:2: error: at the end of the source: expected a \"}\"");
}

TEST_CASE("an error that only ptxas sees is reported with the kernel's plain name", "[compile]") {
    const Result result = Sandbox().compile(
        "__global__ void big(float* o) { __shared__ float s[99999]; s[threadIdx.x] = 1; __syncthreads(); *o = s[3]; }");
    CHECK(result.status == Status::CompileError);
    CHECK_THAT(result.message, says("'big' uses too much shared data"));
}

TEST_CASE("a source is compiled again only when it, a header or an option has changed", "[compile]") {
    Sandbox sandbox;
    sandbox.write("outer.cuh", "#include \"sub/inner.cuh\"\n");
    sandbox.write("sub/inner.cuh", "#define VALUE 1234\n");
    const std::string source = "#include \"outer.cuh\"\n__global__ void k(int* o) { *o = VALUE; }";
    CHECK_THAT(sandbox.compile(source).program()->code.ptx, says("1234"));
    CHECK_FALSE(sandbox.compile(source).compiled.value().isNew);
    sandbox.write("sub/inner.cuh", "#define VALUE 4321\n");
    CHECK_THAT(sandbox.compile(source).program()->code.ptx, says("4321"));
    CHECK_THAT(sandbox.compile(source, "[compile]\narch = \"sm_90\"").program()->code.ptx, says(".target sm_90"));
}

TEST_CASE("defines are evaluated over the vars, and other text is passed as it is", "[compile]") {
    const Result result = Sandbox().compile(R"(
        static_assert(TILE == 32 && sizeof(T) == 8 && sizeof(HALF) == 4 && sizeof(MASK) == 4 && sizeof(WHOLE) == 8, "");
        __global__ void k() {})",
                                            R"([vars]
        tile = 16
        [compile]
        defines = { TILE = "2 * tile", T = "double", HALF = "0.5f", MASK = "0xffffffff", WHOLE = "tile / 8.0" })");
    CHECK(result.message.empty());
}

TEST_CASE("the standard, fast maths and -default-device reach the compiler", "[compile]") {
    Sandbox sandbox;
    const std::string source = "consteval int two() { return 2; }\nfloat f(float x) { return x / two() / x; "
                               "}\n__global__ void k(float* o) { *o = f(*o); }";
    CHECK(sandbox.compile(source).status == Status::CompileError);
    const Result result =
        sandbox.compile(source, R"(compile.options = ["-std=c++20", "--use_fast_math", "-default-device"])");
    REQUIRE(result.message.empty());
    CHECK_THAT(result.program()->code.ptx, says("div.approx.ftz.f32"));
}

TEST_CASE("options are taken in the forms that people write", "[compile]") {
    CHECK(allowedOptions({"-DX=1", "-D", "Y", "-I../inc", "-maxrregcount", "32", "-Xptxas", "-O1,-v", "--std c++20"},
                         "/a") == std::vector<std::string>{"--define-macro=X=1", "--define-macro=Y",
                                                           "--include-path=/a/../inc", "--maxrregcount=32",
                                                           "--ptxas-options=-O1", "--ptxas-options=-v", "--std=c++20"});
}

TEST_CASE("an option that could write a file is refused", "[compile]") {
    const std::string option = GENERATE("--time=x.csv", "-fdevice-time-trace=x", "--create-pch=x", "-pch",
                                        "-Xptxas=-o=x", "--ptxas-options=-v,--output-file=x", "-Xptxas=-v -o x",
                                        "--use_fast_math --time=x", "--std=c++17 --time=x", "x.cu");
    CAPTURE(option);
    CHECK_THROWS_AS(allowedOptions({option}, "/"), Error);
}

TEST_CASE("a macro's value cannot smuggle in an option", "[compile]") {
    Sandbox sandbox;
    const fs::path target = sandbox.path("times.csv");
    sandbox.compile("__global__ void k() {}",
                    fmt::format(R"(compile.defines = {{ X = "1 --time={}" }})", target.string()));
    CHECK_FALSE(fs::exists(target));
}

TEST_CASE("the toolkit that is chosen follows the driver and the GPU", "[compile]") {
    const std::vector<Toolkit> both{{"new", 13}, {"old", 12}};
    CHECK(chooseToolkit(both, {}).major == 13);
    CHECK(chooseToolkit(both, {.driverMajor = 12}).major == 12);
    CHECK(chooseToolkit(both, {.driverMajor = 13, .architecture = 61}).major == 12);
    CHECK_THROWS_WITH(chooseToolkit({both[0]}, {.driverMajor = 12}),
                      says("supports CUDA 12") && says("kpad toolchain --fetch"));
    CHECK_THROWS_WITH(chooseToolkit({}, {}), says("NVRTC 12 or 13 was not found"));
}

} // namespace kpad::test
