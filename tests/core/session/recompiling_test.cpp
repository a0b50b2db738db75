#include "core/base/line_map.h"
#include "core/compile/precompiled_headers.h"
#include "core/features/form/slider_scale.h"
#include "core/platform/disk_cache.h"
#include "core/platform/host.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

constexpr const char* kOneValue = "[buffers.out]\nshape = [1]\n[[launch]]\ngrid = 1\nblock = 1\nargs = ['out']\n";

} // namespace

TEST_CASE("a warm compiler sees an edit to a header, and keeps the lines' numbers", "[compile]") {
    const std::string includes =
        GENERATE("#include <cuda_fp16.h>\n#include \"value.cuh\"\n", "// Only ours.\n#include <value.cuh>\n");
    const std::string host = GENERATE("", "#include <vector>\nint main() {}\n");
    const std::string source =
        includes + "__global__ void k(int* out) { *out = VALUE + __LINE__ + int(__half2float(__half(1))); }\n" + host;
    Sandbox sandbox;
    for (const int value : {100, 200, 300}) {
        sandbox.write("value.cuh", fmt::format("#pragma once\n#include <cuda_fp16.h>\n#define VALUE {}\n", value));
        REQUIRE(sandbox.session().compileAhead(sandbox.request(source, kOneValue), {}).program()->diagnostics.size() ==
                (host.empty() ? 0 : 1));
        const Result result = sandbox.run(source, kOneValue);
        CHECK_FALSE(result.compiled.value().isNew);
        CHECK(valuesOf(result, "out") == std::vector<double>{value + 3.0 + 1});
    }
    CHECK_THAT(sandbox.run(replaced(source, "VALUE", "oops"), kOneValue).message, says("kernel.cu:3:38: error"));
}

TEST_CASE("what is precompiled ends with the last of the toolkit's headers", "[compile]") {
    const Sandbox sandbox;
    sandbox.write("ours.cuh",
                  "#ifndef OURS\n#define OURS\n#include <mma.h>\n#define LATE\n#include <cuda_bf16.h>\n#endif\n");
    const auto [source, expected] = GENERATE(table<std::string, std::string>({
        {"#define EARLY\n#include <cuda_fp16.h>\n#define TILE 16\nint x;", "#define EARLY\n#include <cuda_fp16.h>\n"},
        {"#include \"ours.cuh\"\n#include <cuda_fp16.h>\n", "#include <mma.h>\n"},
        {"#if A\n#include \"ours.cuh\"\n#endif\n#include <cuda_fp16.h>\n", ""},
        {"#if __has_include(\"x.h\")\n#endif\n#include <cuda_fp16.h>\n", ""},
        {"int x;\n#include <cuda_fp16.h>\n", ""},
    }));
    const CompileRequest request{.path = sandbox.path("k.cu"), .source = source};
    HeaderFiles files(request, chooseToolkit(findToolkits(), {}).includeFolders);
    CHECK(findHeaderPrefix(request, {}, files).directives == expected);
}

TEST_CASE("signatures follow every edit that can change them", "[compile]") {
    const std::string source = R"(__device__ constexpr int size() { return 2; }
struct Pair { int a; float b; char c[size()]; };
__device__ void helper() {
#define NAME first
}
extern "C" __global__ void k(Pair p, int NAME, float second) { printf("%d", p.a); })";
    const auto [from, to] =
        GENERATE(table<std::string, std::string>({{"int a; float b;", "float b; int a;"},
                                                  {"return 2", "return 3"},
                                                  {"NAME first", "NAME other"},
                                                  {"int NAME, float second", "float second, int NAME"}}));
    const auto signatureOf = [](const Result& result) {
        std::string text;
        for (const Field& parameter : result.program()->kernels.at(0).parameters)
            for (const RecordField& part : parameter.scalars(9))
                text += parameter.name + part.name + " ";
        return text;
    };
    Sandbox sandbox;
    const std::string before = signatureOf(sandbox.compile(source));
    CHECK(signatureOf(sandbox.compile(replaced(source, "%d", "%x"))) == before);
    CHECK(signatureOf(sandbox.compile(replaced(source, from, to))) != before);
}

TEST_CASE("another process finds a program on disk, unless something that it read has changed", "[compile]") {
    Sandbox sandbox;
    sandbox.write("value.cuh", "#define VALUE 1\n");
    const std::string source =
        "#include \"value.cuh\"\n#if __has_include(\"extra.cuh\")\n#define MORE 10\n#else\n#define MORE 0\n#endif\n"
        "__global__ void k(int* out) { *out = VALUE + MORE; }";
    const auto afresh = [&](const std::string& launchText) {
        const Result result = KernelSession(std::make_shared<Workers>()).process(sandbox.request(source, launchText));
        return std::pair(result.program()->isFromCache, valuesOf(result, "out")[0]);
    };
    CHECK(afresh(kOneValue) == std::pair(false, 1.0));
    CHECK(afresh(kOneValue) == std::pair(true, 1.0));
    CHECK(afresh(std::string(kOneValue) + "[compile]\noptions = ['--fmad=false']") == std::pair(false, 1.0));
    sandbox.write("value.cuh", "#define VALUE 2\n");
    CHECK(afresh(kOneValue) == std::pair(false, 2.0));
    sandbox.write("extra.cuh", "");
    CHECK(afresh(kOneValue) == std::pair(false, 12.0));
}

TEST_CASE("the disk cache drops what is unused or damaged", "[support]") {
    const Sandbox sandbox;
    const DiskCache cache(sandbox.path("cache"), 1000);
    for (const char* key : {"a", "b", "c", "a", "d"})
        if (!cache.find(key))
            cache.store(key, std::string(300, *key));
    CHECK(cache.find("a") == std::string(300, 'a'));
    CHECK_FALSE(cache.find("b"));
    for (const fs::path& file : entriesStartingWith(sandbox.path("cache"), ""))
        fs::resize_file(file, 200);
    CHECK_FALSE(cache.find("a"));
}

TEST_CASE("lines are followed across an edit", "[support]") {
    const LineMap lines("a\nb\nc\nd", "a\nx\ny\nc\nd");
    CHECK(std::vector{lines.forward(1), lines.forward(2), lines.forward(3)} == std::vector{1, 0, 4});
    CHECK(std::vector{lines.back(2), lines.back(3), lines.back(5)} == std::vector{0, 0, 4});
}

TEST_CASE("a slider's scale holds the value, and keeps a double a double", "[form]") {
    const auto [text, isWhole, last] = GENERATE(table<std::string, bool, std::string>(
        {{"1.5", false, "4.0"}, {"16", true, "40"}, {"-0.02", false, "0.04"}, {"0", true, "10"}}));
    const auto scale = SliderScale::around(text, isWhole).value_or(SliderScale());
    CHECK(scale.textAt(scale.positionOf(text).value_or(-1)) == text);
    CHECK(scale.textAt(scale.steps()) == last);
    CHECK_FALSE(SliderScale::around("n / 2", isWhole));
}

} // namespace kpad::test
