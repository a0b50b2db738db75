#include "core/features/lessons/handout.h"
#include "core/platform/host.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <cstdlib>

namespace kpad::test {
namespace {

/// Another program's archive, with whatever entries it likes. `entries` is Python: pairs of a name and bytes.
fs::path zipOf(const Sandbox& sandbox, const std::string& entries) {
    const fs::path script = sandbox.write("zip.py", fmt::format(R"(import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w', zipfile.ZIP_DEFLATED) as archive:
    for name, data in [{}]:
        archive.writestr(name, data)
)",
                                                                entries));
    const std::string command = fmt::format("python3 '{}' '{}'", script.string(), sandbox.path("a.kpadz").string());
    REQUIRE(std::system(command.c_str()) == 0);
    return sandbox.path("a.kpadz");
}

} // namespace

TEST_CASE("a hand-out runs where none of its first files are", "[handout]") {
    Sandbox student;
    {
        const Sandbox teacher;
        teacher.write("common/gain.cuh", "#include \"deep/two.h\"\n#define GAIN TWO\n");
        teacher.write("common/deep/two.h", "#define TWO 2\n");
        teacher.write("library/one.h", "#define ONE 1\n");
        teacher.write("library/unused.h", "");
        teacher.write("week 1/notes.txt", "private");
        teacher.write("week 1/scale.cu", "#include \"../common/gain.cuh\"\n#include <one.h>\n" +
                                             replaced(kScaleKernel, "*= factor", "*= GAIN + ONE"));
        const std::string launch =
            replaced(replaced(kScaleLaunch, "n = 4", "n = 4 # small"), "fill = \"i\"",
                     fmt::format("file = '{}'", teacher.write("data/v.csv", "1\n2\n3\n4\n").string()));
        const fs::path file =
            teacher.write("week 1/scale.kpad.toml",
                          launch + fmt::format("[compile]\ninclude = ['{}']\n", teacher.path("library").string()));
        const Handout handout = gatherHandout(resolveProject(file));
        CHECK(handout.files.size() == 6);
        CHECK_THAT(handout.files.at(handout.opened), says("# small") && !says(teacher.path("").string()));
        writeHandout(handout, student.path("week.kpadz"));
    }
    const fs::path opened = unpackHandout(student.path("week.kpadz"), student.path("desk"));
    const Result result = student.process({.project = readProject(resolveProject(opened)), .device = "cpu"});
    CHECK(valuesOf(result, "v") == std::vector<double>{3, 6, 9, 12});

    writeFileAtomically(opened, "# edited");
    CHECK(unpackHandout(student.path("week.kpadz"), student.path("desk")) != opened);
    CHECK(readTextFile(opened).text == "# edited");
}

TEST_CASE("a hand-out that would not work elsewhere is not made", "[handout]") {
    const Sandbox sandbox;
    const fs::path source =
        sandbox.write("a/k.cu", fmt::format("#include \"{}\"\n", sandbox.write("b/h.h", "").string()));
    CHECK_THROWS_WITH(gatherHandout(resolveProject(source)), says("h.h is reached by an absolute path"));
    sandbox.write("a/k.cu", kScaleKernel);
    sandbox.write("a/k.kpad.toml", "buffers.v.file = 'gone.npy'\n");
    CHECK_THROWS_WITH(gatherHandout(resolveProject(source)), says("gone.npy"));
}

TEST_CASE("a hand-out takes the headers of other branches, and those that its options name", "[handout]") {
    Sandbox sandbox;
    sandbox.write("a/hopper.h", "#include \"more.h\"");
    sandbox.write("a/more.h", "");
    sandbox.write("b/one.h", "#define ONE 1");
    sandbox.write("c/first.h", "#define TWO 2");
    sandbox.write("a/k.cu", "#if __CUDA_ARCH__ >= 900\n#include \"hopper.h\"\n#endif\n#include <one.h>\n"
                            "static_assert(ONE + TWO == 3);");
    const fs::path file =
        sandbox.write("a/k.kpad.toml", fmt::format("compile.options = ['-I{}', '-include', '{}', '-I../unused']",
                                                   sandbox.path("b").string(), sandbox.path("c/first.h").string()));
    const Handout handout = gatherHandout(resolveProject(file));
    CHECK(handout.files.contains("a/more.h"));
    writeHandout(handout, sandbox.path("k.kpadz"));
    const fs::path opened = unpackHandout(sandbox.path("k.kpadz"), sandbox.path("out"));
    CHECK(sandbox.process({.project = readProject(resolveProject(opened)), .goal = Stage::Compile}).message.empty());
}

TEST_CASE("an unpacked hand-out neither runs with an outside file nor packs one", "[handout]") {
    Sandbox sandbox;
    sandbox.write("secret.h", "#define VALUE 424242");
    const auto unpacked = [&](const std::string& source) {
        writeHandout({{{"k.cu", source}}, "k.cu"}, sandbox.path("k.kpadz"));
        return resolveProject(unpackHandout(sandbox.path("k.kpadz"), sandbox.path("")));
    };
    const ProjectPaths prying = unpacked("#include \"../secret.h\"\n__global__ void k(int* p) { *p = VALUE; }");
    Request request{.project = readProject(prying), .goal = Stage::Compile};
    CHECK(sandbox.process(request).status == Status::BadInput);
    CHECK_THROWS_WITH(gatherHandout(prying), says("outside its own folder"));
    CHECK(gatherHandout(unpacked("#if 0\n#include \"../secret.h\"\n#endif")).files.size() == 1);

    request.project.config.compile.include = {".."}; // The user's own word.
    CHECK(sandbox.process(request).status == Status::Ok);
}

TEST_CASE("packing replaces none of its inputs, and unpacking follows no link", "[handout]") {
    const Sandbox sandbox;
    sandbox.write("table.kpadz", "// A header.");
    const Handout handout = gatherHandout(resolveProject(sandbox.write("k.cu", "#include \"table.kpadz\"")));
    CHECK_THROWS_WITH(writeHandout(handout, sandbox.path("table.kpadz")), says("not replaced"));
    CHECK(sandbox.read("table.kpadz") == "// A header.");

    writeHandout(handout, sandbox.path("k.kpadz"));
    createFolder(sandbox.path("mine"));
    createFolder(sandbox.path("out"));
    fs::create_directory_symlink(sandbox.path("mine"), sandbox.path("out/k"));
    CHECK(unpackHandout(sandbox.path("k.kpadz"), sandbox.path("out")) == sandbox.path("out/k-2/k.cu"));
    CHECK_THROWS_WITH(writeMissingFiles({{"k/a.h", ""}}, sandbox.path("out")), says("is a link"));
    CHECK(fs::is_empty(sandbox.path("mine")));
}

TEST_CASE("a hand-out of the first format, from any archiver, opens", "[handout]") {
    const Sandbox sandbox;
    const fs::path file =
        zipOf(sandbox, R"(('files/', ''), ('files/k.cu', '// k'), ('handout.toml', 'format = 1\r\nopen = "k.cu"'))");
    CHECK(unpackHandout(file, sandbox.path("out")) == sandbox.path("out/a/k.cu"));
    CHECK(sandbox.read("out/a/k.cu") == "// k");
}

TEST_CASE("a bad hand-out is refused by its cause, and leaves nothing behind", "[handout]") {
    const std::string good = R"(('handout.toml', 'open = "k.cu"'), ('files/k.cu', ''), )";
    const auto [entries, complaint] = GENERATE_COPY(table<std::string, std::string>(
        {{"('k.cu', '')", "no hand-out"},
         {"('handout.toml', 'format = 2')", "It has format 2"},
         {"('handout.toml', 'open = \"k.cu\"')", "which it lacks"},
         {good + "('files/../../beside', '')", "not a plain path"},
         {good + "('files//top', '')", "not a plain path"},
         {good + "('files/k.cu/below', '')", "k.cu"},
         {good + "('files/k.kpad.toml', 'buffers.v.file = \"../mine.npy\"')", "does not come with it"},
         {good + "('files/k.kpad.toml', 'source = \"../mine.cu\"')", "does not come with it"},
         {good + "('files/k.kpad.toml', 'compile.include = [\"/mine\"]')", "outside the hand-out"},
         {good + "('files/k.kpad.toml', 'compile.include = [\"a/../../mine\"]')", "outside the hand-out"},
         {good + "('files/k.kpad.toml', 'compile.options = [\"-I..\"]')", "outside the hand-out"},
         {good + "('files/k.kpad.toml', 'compile.options = [\"--include-path /mine\"]')", "outside the hand-out"},
         {good + "('files/b/2.KPAD.TOML', 'compile.options = [\"-include\", \"../../m.h\"]')", "outside the hand-out"},
         {good + "('files/k.kpad.toml', 'expect.v.python = \"../mine.py:f\"')", "does not come with it"},
         {good + "*((f'files/{i}', '') for i in range(5000))", "at most 5000 files"}}));
    CAPTURE(entries);
    const Sandbox sandbox;
    CHECK_THROWS_WITH(unpackHandout(zipOf(sandbox, entries), sandbox.path("out")), says(complaint));
    CHECK(entriesStartingWith(sandbox.path("out"), "").empty());
}

TEST_CASE("a hand-out that is cut short or has a byte changed is refused, or whole", "[handout]") {
    const Sandbox sandbox;
    writeHandout({.files = {{"k.cu", kScaleKernel}}, .opened = "k.cu"}, sandbox.path("k.kpadz"));
    const std::string whole = sandbox.read("k.kpadz");
    for (std::size_t at = 0; at < whole.size(); at += 7) {
        CAPTURE(at);
        CHECK_THROWS_AS(unpackHandout(sandbox.write("k.kpadz", whole.substr(0, at)), sandbox.path("out")), Error);
        std::string changed = whole;
        changed[at] = static_cast<char>(~changed[at]);
        try {
            const std::string text =
                readTextFile(unpackHandout(sandbox.write("k.kpadz", changed), sandbox.path("out"))).text;
            CHECK(text == kScaleKernel);
        } catch (const Error& error) {
            CHECK_THAT(error.what(), says("k.kpadz: "));
        }
    }
}

} // namespace kpad::test
