#include "core/compile/toolkit.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

// nvcc 13.0 on x86-64 Linux compiles these.
constexpr const char* kIntegers = R"(
template <class A, class B> constexpr bool same = false;
template <class A> constexpr bool same<A, A> = true;
template <class T, class... Others> constexpr bool allAre = (same<T, Others> && ...);
__global__ void k(int64_t* y) {
    static_assert(allAre<long, int64_t, int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intptr_t, intmax_t, ptrdiff_t>);
    static_assert(allAre<unsigned long, uint64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintptr_t,
                      uintmax_t, size_t>);
    static_assert(allAre<signed char, int8_t, int_least8_t, int_fast8_t> && allAre<int, int32_t, int_least32_t>);
    static_assert(allAre<long, decltype(INT64_C(1)), decltype(INT64_MIN), decltype(INT64_MAX), decltype(LONG_MAX),
                      decltype(LONG_MIN), decltype(INTPTR_MAX), decltype(INTMAX_C(1)), decltype(PTRDIFF_MAX)>);
    static_assert(allAre<unsigned long, decltype(UINT64_C(1)), decltype(UINT64_MAX), decltype(ULONG_MAX), decltype(SIZE_MAX)>);
    static_assert(same<unsigned long long, decltype(ULLONG_MAX)> && same<long long, decltype(LLONG_MIN)>);
    static_assert(allAre<int, decltype(INT8_C(1)), decltype(UINT16_C(1)), decltype(UINT16_MAX), decltype(INT32_MIN)>);
    static_assert(INT_FAST16_MAX == 0x7fffffffffffffff && INT_LEAST16_MIN == -32768 && UINT32_MAX + 1 == 0);
    y[0] = min(y[0], 5L);
})";

void requireCompiles(const std::string& source) {
    const Result result = Sandbox().compile(source);
    INFO(result.message);
    REQUIRE(result.status == Status::Ok);
    CHECK(result.program()->count(Diagnostic::Severity::Warning) == 0);
}

} // namespace

TEST_CASE("the integer types and limits are those of Linux, whatever is included", "[compile][linux-types]") {
    const std::string includes = GENERATE(
        "", "#include <stdint.h>\n#include <limits.h>", "#include <cuda/std/cstdint>",
        "#include <cuda_pipeline.h>\n#include <cuda/std/cstdint>",
        "#include <cooperative_groups.h>\n#include <cuda_awbarrier.h>\n#include <cuda_fp16.h>\n#include <cstdint>",
        "#include <cub/block/block_reduce.cuh>");
    CAPTURE(includes);
    requireCompiles(includes + kIntegers);
}

TEST_CASE("CUTLASS compiles with Linux's integer types, also after CUB", "[compile][linux-types]") {
    if (findCutlass().empty()) {
        WARN("Skipped: CUTLASS is not installed.");
        return;
    }
    requireCompiles(std::string("#include <cub/block/block_reduce.cuh>\n#include <cutlass/numeric_types.h>") +
                    kIntegers);
}

TEST_CASE("the libraries' integer types are those of Linux too", "[compile][linux-types]") {
    requireCompiles(R"(#include <cinttypes>
        #include <type_traits>
        #include <cuda.h>
        #include <cuda/std/cstdint>
        __global__ void k() {
            static_assert(std::is_same_v<std::int64_t, long> && std::is_same_v<cuda::std::uint64_t, unsigned long>);
            static_assert(std::is_same_v<cuuint64_t, unsigned long> && std::is_same_v<CUdeviceptr, unsigned long long>);
            static_assert(PRId64[0] == 'l' && PRId64[1] == 'd' && PRIXPTR[1] == 'X' && PRIu8[0] == 'u');
            static_assert(alignof(CUtensorMap) == (CUDA_VERSION >= 13000 ? 128 : 64));
        })");
}

TEST_CASE("pow works in double precision unless both arguments are floats", "[compile][linux-types][device]") {
    const std::string includes = GENERATE(
        "", "#include <cmath>\nusing std::pow;\n", "__device__ int shift(int a, int pow) { return a << pow; }\n",
        "struct V { __device__ float pow(float a) { return a; } __device__ float f() { return pow(1); } };\n",
        "__device__ float2 pow(float2 a, float b) { return {pow(a.x, b), pow(a.y, b)}; }\n",
        "namespace my { __device__ int pow(int a) { return a; } __device__ int f() { return pow(1); } }\n");
    CAPTURE(includes);
    const Result result =
        Sandbox().run(includes + R"(#define SQUARE(x) pow(x, 2)
        __global__ void k(double* out, float x, int two) {
            static_assert(sizeof(pow(x, x)) == 4 && sizeof(std::pow(two, x)) == 8 && sizeof(::pow(x, 0.5)) == 8);
            out[0] = round(SQUARE(x));
            out[1] = round(pow(two, 10));
        })",
                      "buffers.out.shape = [2]\n[[launch]]\ngrid = 1\nblock = 1\nargs = ['out', 4097, 2]");
    CHECK(valuesOf(result, "out") == std::vector<double>{4097 * 4097, 1024}); // A float cannot hold the first.
}

TEST_CASE("a source's own pow, and a library's, are left alone", "[compile][linux-types]") {
    requireCompiles(GENERATE(
        "__device__ int pow(int a, int b) { return a; }\n__global__ void k() { static_assert(sizeof(pow(2, 3)) == 4); "
        "}",
        "struct V { __device__ float pow(float) { return 1; } };\n__global__ void k(float* p) { *p = V().pow(*p); }",
        "__global__ void k(float* p, float pow) { *p = pow; }",
        "#include <cuda/std/complex>\n__global__ void k(cuda::std::complex<float>* p) {\n"
        "p[0] = pow(p[1], 2.0f) + cuda::std::pow(p[2], p[3]); }"));
}

// The expected values are those that nvcc's preprocessor gives.
TEST_CASE("an #if sees the C library's macros", "[compile][linux-types]") {
    const auto [lines, holds] = GENERATE(table<std::string, std::string>(
        {{"#ifndef M_PI\n#define M_PI 3.14f\n#endif", "sizeof(M_PI) == 8"},
         {"#ifdef M_PI\n#undef M_PI\n#endif\n#ifndef M_PI\n#define M_PI 3\n#endif", "M_PI == 3"},
         {"#if !defined(INFINITY)\n#define INFINITY 1e30f\n#endif", "INFINITY > 1e38f"},
         {"#ifndef FLT_MAX\n#define FLT_MAX 1e30f\n#endif", "FLT_MAX == 1e30f"},
         {"#include <cfloat>\n#ifndef FLT_MAX\n#define FLT_MAX 1e30f\n#endif", "FLT_MAX > 1e38f"},
         {"#include <inttypes.h>\n#ifndef PRId64\n#define PRId64 \"d\"\n#endif", "PRId64[0] == 'l'"}}));
    const std::string host = GENERATE("", "int main() {}");
    requireCompiles(fmt::format("{}\n__global__ void k() {{ static_assert({}); }}\n{}", lines, holds, host));
}

} // namespace kpad::test
