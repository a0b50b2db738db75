#include "core/base/text.h"
#include "core/compile/header_files.h"
#include "core/compile/toolkit.h"
#include "core/features/export/export.h"
#include "core/features/lessons/handout.h"
#include "core/inspect/inspection.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

constexpr const char* kOneValue = "[buffers.out]\nshape = [1]\n[[launch]]\ngrid = 1\nblock = 1\nargs = ['out']\n";
constexpr const char* kPutValue = "\n__global__ void k(int* out) { *out = VALUE; }\n";

std::string listingOf(const Result& result, inspect::Language language = inspect::Language::Ptx) {
    const auto inspection = std::make_shared<inspect::Inspection>(result.orThrow().program());
    return inspect::readableListing(inspection->assembly(language), "", true).text;
}

} // namespace

TEST_CASE("a header counts however the compiler reaches it", "[compile]") {
    const auto [directive, settings] = GENERATE(table<std::string, std::string>({
        {"#/**/include/**/\"inner.h\"", ""},
        {"#inc\\\nlude \"inn\\\ner.h\"", ""},
        {"%:include \"inner.h\"", ""},
        {"#define TEXT(x) #x\n#include TEXT(inner.h)", ""},
        {"#include NAME", "compile.defines.NAME = '\"inner.h\"'\n"},
        {"#include \"wide.h\"", ""},
        {"#include <next.h>", "compile.include = ['a', 'b']\n"},
        {"", "compile.options = ['-include', 'inner.h']\n"},
    }));
    const std::string host = GENERATE("", "#include <vector>\nint main() {}\n");
    CAPTURE(directive, host);
    Sandbox sandbox;
    sandbox.write("wide.h", encodeText("#include \"inner.h\"\n", {TextFormat::Encoding::Utf16Little, "\r\n"}));
    sandbox.write("a/next.h", "#include_next <next.h>\n");
    sandbox.write("b/next.h", "#include \"../inner.h\"\n");
    const Request request = sandbox.request(directive + kPutValue + host, settings + kOneValue);
    for (const double value : {1, 2}) {
        sandbox.write("inner.h", fmt::format("#define VALUE {}\n", value));
        const Result result = sandbox.process(request);
        CHECK(valuesOf(result, "out") == std::vector{value});
        CHECK(contains(result.inputs.dependencies, sandbox.path("inner.h")));
        CHECK_FALSE(sandbox.process(request).compiled.value().isNew);
    }
    CHECK(KernelSession(std::make_shared<Workers>()).process(request).program()->isFromCache);
    sandbox.write("kernel.cu", request.project.source);
    sandbox.write("kernel.kpad.toml", settings + kOneValue);
    CHECK(gatherHandout(resolveProject(sandbox.path("kernel.cu"))).files.contains("inner.h"));
}

TEST_CASE("an exported program has every header that was read, or is refused", "[compile][export]") {
    Sandbox sandbox;
    sandbox.write("inner.h", "#define VALUE 1234\n");
    const auto exported = [&](const std::string& directive) {
        const Result run = sandbox.run(directive + kPutValue, kOneValue);
        return readTextFile(exportRun(run.orThrow(), ExportForm::Cuda, sandbox.path("out"), true).front()).text;
    };
    CHECK_THAT(exported("#/**/include \"inner.h\""), says("#define VALUE 1234"));
    CHECK_THAT(exported("#define NAME \"inner.h\"\n#include NAME"), says("#define VALUE 1234"));
    CHECK_THAT(exported("#if __has_include(\"inner.h\")\n#define VALUE 1\n#endif"), says("#if 1\n#define VALUE 1\n"));
    CHECK_THROWS_WITH(exported("%:include \"inner.h\""), says("inner.h cannot be put into"));
}

TEST_CASE("the export of a hand-out names no file outside it, even for nvcc alone", "[compile][export]") {
    const std::string directive =
        GENERATE("#include \"/secret.h\"", "#/**/include \"../secret.h\"", "#inc\\\nlude </secret.h>",
                 "%:include \"/secret.h\"", "#include_next </secret.h>", "#include PATH(secret)");
    CAPTURE(directive);
    Sandbox sandbox;
    markBoundary(sandbox.path(""));
    sandbox.write("inner.h", "# pragma  once\nconstexpr int VALUE = 1;\n");
    const Result run =
        sandbox.run("#include \"inner.h\"\n#ifndef __CUDACC_RTC__\n" + directive + "\n#endif" + kPutValue, kOneValue);
    CHECK_THAT(readTextFile(exportRun(run.orThrow(), ExportForm::Cuda, sandbox.path("out"), true).front()).text,
               says("#ifndef ONCE_") && says("#ifndef __CUDACC_RTC__") && !says("secret"));
}

TEST_CASE("a header that a precompiled header includes is never stale", "[compile]") {
    Sandbox sandbox;
    // This header includes <cuda/std/version>, which is looked for beside the source first.
    const std::string source = "#include <cuda/std/limits>\n#ifndef VALUE\n#define VALUE 0\n#endif";
    const auto run = [&] {
        sandbox.session().compileAhead(sandbox.request(source + kPutValue, kOneValue), {});
        return valuesOf(sandbox.run(source + kPutValue, kOneValue), "out").at(0);
    };
    CHECK(run() == 0);
    for (const int value : {1, 2}) {
        sandbox.write("cuda/std/version",
                      fmt::format("#undef VALUE\n#define VALUE {}\n#include_next <cuda/std/version>\n", value));
        CHECK(run() == value);
    }
    fs::remove_all(sandbox.path("cuda"));
    CHECK(run() == 0);
}

TEST_CASE("signatures follow a header that only NVRTC reads", "[compile]") {
    Sandbox sandbox;
    for (const std::string name : {"first", "second"}) {
        sandbox.write("pair.h", fmt::format("struct Pair {{ int {}; }};", name));
        const Result result = sandbox.compile("#inc\\\nlude \"pair.h\"\n__global__ void k(Pair p) {}");
        CHECK(result.orThrow().program()->kernels.at(0).parameters.at(0).children.at(0).name == name);
    }
}

TEST_CASE("a header is the one that a link and its two dots really lead to", "[compile]") {
    Sandbox sandbox;
    sandbox.write("value.h", "#define VALUE 1");
    sandbox.write("far/value.h", "#define VALUE 2\nvoid host() {}");
    fs::create_directory_symlink(sandbox.write("far/deep/other.h", "").parent_path(), sandbox.path("link"));
    CHECK(valuesOf(sandbox.run(std::string("#include \"link/../value.h\"") + kPutValue, kOneValue), "out").at(0) == 2);
}

TEST_CASE("a header that is no text is named, and no other takes its place", "[compile]") {
    Sandbox sandbox;
    sandbox.write("value.h", std::string("a\0b", 3));
    sandbox.write("more/value.h", "#define VALUE 1");
    CHECK_THAT(sandbox.compile(std::string("#include \"value.h\"") + kPutValue, "compile.include = ['more']").message,
               says("value.h is not a text file"));
}

TEST_CASE("any character may be in a source's or a header's path", "[compile]") {
    const std::string folder = GENERATE("my \"new\" kernels", "back\\slash", "two\nlines", "größe 100%", "caf\xe9");
    const std::string host = GENERATE("", "int main() {}\n");
    CAPTURE(folder, host);
    Sandbox sandbox;
    const fs::path header = sandbox.write(
        folder + "/q\"h.h", "__device__ int seven(int* p) {\n    int unused;\n    return *p + 7; // here\n}\n");
    Request request =
        sandbox.request("#include <q\"h.h>\n__global__ void k(int* out) { *out = seven(out); }\n" + host, kOneValue);
    request.project.paths.source = sandbox.write(folder + "/k.cu", request.project.source);
    request.project.config.buffers.at(0).fill = "0";
    const Result result = sandbox.session().compileAhead(request, {});
    CHECK(result.orThrow().diagnostics().at(0).file == header);
    CHECK(result.diagnostics().at(0).line == 2);
    CHECK_THAT(listingOf(result), says("// here") && says("*out = seven(out)"));
    if (!findToolkitProgram("nvdisasm").empty())
        CHECK_THAT(listingOf(result, inspect::Language::Sass), says("// here"));
    CHECK(valuesOf(sandbox.process(request), "out").at(0) == 7);
}

TEST_CASE("a name may touch the string before it, as with nvcc", "[compile]") {
    const std::string source = GENERATE(
        "extern \"C\"__global__ void k(int* out) { *out = 7; }",
        "extern\"C\"__device__ int f() { return 7; }\nextern\"C\"{__global__ void k(int*out){*out=f();}}",
        "#define REST \"def\"\n__global__ void k(int* out) { *out = sizeof(\"abc\"REST); }",
        "__device__ constexpr int operator\"\"_n(const char*, size_t n) { return n; }\n"
        "__global__ void k(int* out) { *out = \"1234567\"_n; }",
        "#define HOST_THEN(word) int host() { return 0; } word\nHOST_THEN(__global__)void k(int* out) { *out = 7; }",
        "#define BEGIN int host() { return 0; } __global__\nBEGIN void k(int* out) { *out = 7; }");
    const bool isInHeader = GENERATE(false, true);
    CAPTURE(source, isInHeader);
    Sandbox sandbox;
    sandbox.write("k.h", source);
    CHECK(valuesOf(sandbox.run(isInHeader ? "#include \"k.h\"" : source, kOneValue), "out").at(0) == 7);
}

TEST_CASE("bytes that are not UTF-8 may stand in comments and strings", "[compile]") {
    const std::string source =
        "// caf\xe9 \xff\n/* \xff\xfe\xe9*/ __global__ void k(int* out) { *out = (unsigned char)\"\xff\"[0]; }";
    CHECK(valuesOf(Sandbox().run(source, kOneValue), "out").at(0) == 255);
}

TEST_CASE("a source with no kernel lists its device functions", "[compile]") {
    const std::string host = GENERATE("", "int main() {}");
    CHECK_THAT(listingOf(Sandbox().compile("__device__ float square(float v) { return v * v; }\n" + host)),
               says("square") && says("mul.f32"));
}

TEST_CASE("a source's ending may be in either case", "[compile]") {
    CHECK(CompileRequest{.path = "/a/K.PTX"}.isPtx());
    CHECK_FALSE(CompileRequest{.path = "/a.ptx/k.CU"}.isPtx());
}

TEST_CASE("within a boundary, no route leads to a file outside", "[compile][handout]") {
    Sandbox sandbox;
    const std::string secret = sandbox.write("secret.h", "#define VALUE 424242\nthe code is 424242\n");
    sandbox.write("own/inner.h", "#include \"../secret.h\"\n");
    fs::create_symlink(secret, sandbox.path("own/link.h"));
    markBoundary(sandbox.path("own"));
    const auto process = [&](const std::string& name, const std::string& source) {
        Request request = sandbox.request(source, "compile.defines.NAME = '\"../secret.h\"'", Stage::Compile);
        request.project.paths = {sandbox.path("own/" + name), sandbox.path("own/k.kpad.toml")};
        return sandbox.process(request);
    };
    const std::string toolkit = process("k.cu", "").program()->code.toolkitFolders.at(0);
    const std::string host = GENERATE("", "int main() {}");
    for (const std::string& directive : std::vector<std::string>{
             "#include \"" + secret + "\"", "%:include \"../secret.h\"", "#include \"inner.h\"", "#include <link.h>",
             "#include NAME", "#include <" + fs::path(secret).lexically_relative(toolkit).string() + ">"}) {
        CAPTURE(directive, host);
        const Result result = process("k.cu", directive + "\n__global__ void k() {}\n" + host);
        CHECK(result.status == Status::BadInput);
        CHECK_THAT(result.message + result.program()->log, says("outside its own folder") && !says("424242"));
        CHECK(!contains(result.inputs.dependencies, secret));
    }
    CHECK(process("k.cu", "#include <cuda_fp16.h>\nstatic_assert(!__has_include(\"../secret.h\"));\n" + host).status ==
          Status::Ok);
    CHECK_THAT(listingOf(process("k.cu", "#line 2 \"" + secret + "\"\n__global__ void k(int* p) { *p = 1; }\n" + host)),
               says("st.global") && !says("424242"));
    const Result ptx = process("k.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"" + secret +
                                            "\"\n.entry k() {\n.loc 1 2 1\nret;\n}\n");
    CHECK_THAT(listingOf(ptx), says("ret") && !says("424242"));
}

TEST_CASE("a missing header is an error if it could have changed device code", "[whole-program]") {
    const auto [code, isRefused] = GENERATE(table<std::string, bool>({
        {"#ifndef SCALE\n#define SCALE 1\n#endif\n__global__ void k(int* p) { *p = SCALE; }", true},
        {"__global__ void k(int* p) {\n#if SCALE > 1\n*p = 2;\n#endif\n}", true},
        {"#ifdef SCALE\nusing T = double;\n#else\nusing T = float;\n#endif\n__global__ void k(T* p) {}", true},
        {"#if defined(SCALE)\n#define sinf __sinf\n#endif\n__global__ void k(float* p) { *p = sinf(*p); }", true},
        {"__global__ void k() {}\nvoid report() {\n#ifdef SCALE\nputs(\"\");\n#endif\n}", false},
        {"#ifndef SCALE\n#define SCALE 1\n#endif\n__global__ void k() {}\nint host() { return SCALE; }", false},
        {"#include \"guarded.h\"\n__global__ void k() {\n#ifdef _WIN32\n#endif\nf(); }", false},
    }));
    CAPTURE(code);
    Sandbox sandbox;
    sandbox.write("guarded.h", "#ifndef GUARDED\n#define GUARDED 1\n__device__ void f() {}\n#endif\n");
    const std::string source = "#include \"config.h\"\n" + code + "\nint main() {}";
    const Result result = sandbox.compile(source);
    CHECK(result.status == (isRefused ? Status::CompileError : Status::Ok));
    if (isRefused) {
        CHECK_THAT(result.message, says("\"config.h\", which may define SCALE"));
        CHECK(sandbox.compile(source, "compile.options = ['-USCALE']").status == Status::Ok);
        CHECK(sandbox.compile("#include <helper_cuda.h>\n" + code + "\nint main() {}").status == Status::Ok);
    }
}

} // namespace kpad::test
