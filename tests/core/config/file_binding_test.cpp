#include "core/data/array_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

using enum ElementType;
using Values = std::vector<double>;

/// Runs a kernel that takes the buffer x and leaves it alone.
struct Idle : Sandbox {
    /// The values are in memory order.
    void save(const std::string& name, const ArrayForm& form, const Values& values) const {
        Bytes elements(form.bytes());
        convertArray({F64, {values.size()}}, std::as_bytes(std::span(values)).data(), form, elements.data());
        writeArray(path(name), "x", form, elements);
    }

    Result take(const std::string& element, const std::string& buffer) {
        // Debug information describes a struct only if the code uses it.
        constexpr const char* kTypes = R"(#include <cuda_bf16.h>
            struct Mixed { int a; float b; };
            struct Pair { float a, b; };
            using Point = float2;
            template <class T> __device__ void use(T* x) { if (threadIdx.x == 99) x[0] = x[1]; }
            __device__ void use(void*) {}
        )";
        return run(fmt::format("{}__global__ void k({}* x) {{ use(x); }}", kTypes, element),
                   "launch = [{ grid = 1, block = 1, args = ['x'] }]\n[buffers.x]\n" + buffer);
    }
};

} // namespace

TEST_CASE("a file reaches its parameter by value, and as bits only where those are meant", "[bind]") {
    const auto [stored, element, keys, type, first] =
        GENERATE(table<ElementType, std::string, std::string, ElementType, double>({
            {I64, "float", "", F32, 64},
            {I64, "int", "", I32, 64},
            {F64, "short", "", I16, 64},
            {U8, "float", "", F32, 64},
            {I32, "Point", "", F32, 64},
            {F64, "Pair", "", F32, 64},
            {I64, "Pair", "", F32, 64},
            {I16, "__nv_bfloat16", "", BF16, 64},
            {U16, "__nv_bfloat16", "", BF16, 0x1p-127},
            {U8, "float2", "", U8, 64},
            {U32, "Mixed", "", U32, 64},
            {I32, "float", "bits = true", I32, 64},
            {I32, "float", "bits = true\ntype = 'f32'", F32, 0x1p-143},
        }));
    CAPTURE(stored, element, keys);
    Idle idle;
    idle.save("x.npy", {stored, {4, 2}}, {64, 1, 2, 3, 4, 5, 6, 7});
    const Result result = idle.take(element, "file = 'x.npy'\n" + keys);
    REQUIRE(result.message.empty());
    CHECK(result.plan()->buffers[0].form.type == type);
    CHECK(valuesOf(result, "x")[0] == first);
}

TEST_CASE("a file reaches a vector by value even if the kernel only casts the pointer", "[bind]") {
    const std::string vector = GENERATE("float3", "int4", "double2", "__half2", "__half");
    CAPTURE(vector);
    Idle idle;
    idle.save("x.npy", {I16, {12}}, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
    const Result result =
        idle.run("#include <cuda_fp16.h>\n__global__ void k(" + vector + "* x) { if (threadIdx.x) *(char*)x = 0; }",
                 "launch = [{ grid = 1, block = 1, args = ['x'] }]\nbuffers.x.file = 'x.npy'");
    CHECK(result.orThrow().plan()->buffers[0].form.type != I16);
    CHECK(valuesOf(result, "x").back() == 12);
}

TEST_CASE("a value that its buffer cannot hold is refused, with its place", "[bind]") {
    Idle idle;
    idle.save("x.npy", {I64, {3}}, {1, 0x1p32 + 5, 0x1p33});
    CHECK_THAT(idle.take("int", "file = 'x.npy'").message, says("x.npy") && says("[1] is 4294967301") && says("i32"));
    idle.save("x.png", {U16, {1, 2}}, {7, 1000});
    CHECK_THAT(idle.take("unsigned char", "file = 'x.png'").message, says("[0, 1] is 1000") && says("u8"));
    CHECK(valuesOf(idle.take("int", "file = 'x.png'"), "x") == Values{7, 1000});
}

TEST_CASE("a stated type must have the parameter's size and kind, unless bits are meant", "[bind]") {
    const auto [type, element, suits] = GENERATE(table<std::string, std::string, bool>({{"i32", "float", false},
                                                                                        {"i64", "int", false},
                                                                                        {"u8", "float", false},
                                                                                        {"u16", "__nv_bfloat16", false},
                                                                                        {"f16", "__nv_bfloat16", false},
                                                                                        {"f16", "float4", false},
                                                                                        {"i32", "float4", false},
                                                                                        {"f64", "Pair", false},
                                                                                        {"u32", "int", true},
                                                                                        {"u8", "float4", true},
                                                                                        {"u32", "Pair", true},
                                                                                        {"f32", "Mixed", true},
                                                                                        {"f64", "void", true}}));
    CAPTURE(type, element);
    Idle idle;
    const std::string buffer = fmt::format("type = '{}'\nshape = [16]\n", type);
    const Result result = idle.take(element, buffer);
    CHECK(result.status == (suits ? Status::Ok : Status::BadInput));
    if (!suits)
        CHECK_THAT(result.message, says(type) && says("bits = true"));
    CHECK(idle.take(element, buffer + "bits = true").message.empty());
}

TEST_CASE("a buffer lies by rows unless it says otherwise, however its file was stored", "[bind]") {
    Idle idle;
    idle.save("x.npy", {F32, {2, 3}, true}, {1, 4, 2, 5, 3, 6});
    for (const std::string shape : {"", "shape = [2, 3]", "shape = [6]"}) {
        CHECK(valuesOf(idle.take("float", "file = 'x.npy'\n" + shape), "x") == Values{1, 2, 3, 4, 5, 6});
        CHECK(valuesOf(idle.take("float", "file = 'x.npy'\norder = 'column'\n" + shape), "x") ==
              Values{1, 4, 2, 5, 3, 6});
    }
}

TEST_CASE("a file must have its buffer's shape, and not only its count", "[bind]") {
    Idle idle;
    const std::string file = GENERATE("x.npy", "x.csv", "x.png");
    idle.save(file, {U8, {2, 4}}, {1, 2, 3, 4, 5, 6, 7, 8});
    const auto status = [&](const std::string& shape) {
        const Status input = idle.take("unsigned char", fmt::format("file = '{}'\nshape = {}", file, shape)).status;
        CHECK(
            idle.take("unsigned char", fmt::format("shape = {}\nfill = 'i + 1'\n[expect.x]\nfile = '{}'", shape, file))
                .status == input);
        return input;
    };
    for (const std::string shape : {"[2, 4]", "[8]", "[1, 2, 4]"})
        CHECK(status(shape) == Status::Ok);
    for (const std::string shape : {"[4, 2]", "[4, 8]", "[32]", "[2, 2, 2]"})
        CHECK(status(shape) == Status::BadInput);
}

TEST_CASE("a picture gives a vector its channels, by value", "[bind]") {
    Idle idle;
    idle.save("x.png", {U8, {1, 2}}, {0, 255});
    const Result wide = idle.take("int2", "file = 'x.png'");
    CHECK(wide.plan()->buffers[0].form.text() == "i32[1, 2, 2]");
    CHECK(valuesOf(wide, "x") == Values{0, 255, 255, 255});
    for (const std::string shape : {"", "shape = [1, 2]", "shape = [2]"})
        CHECK(valuesOf(idle.take("float4", "file = 'x.png'\n" + shape), "x") == Values{0, 0, 0, 1, 1, 1, 1, 1});
}

TEST_CASE("a .u64 of a .ptx source takes null, even if the kernel never follows it", "[bind]") {
    Sandbox sandbox;
    const Result result = sandbox.bind(".version 7.0\n.target sm_80\n.address_size 64\n"
                                       ".visible .entry k(.param .u64 p) { ret; }",
                                       "launch = [{ grid = 1, block = 1, args = ['null'] }]");
    REQUIRE(result.message.empty());
    CHECK(result.plan()->launches[0].parameters.bytes == Bytes(8));
}

} // namespace kpad::test
