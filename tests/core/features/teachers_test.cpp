#include "core/base/csv.h"
#include "core/features/lessons/handout.h"
#include "core/features/lessons/lesson_folder.h"
#include "core/features/lessons/submissions.h"
#include "tests/core/features/course.h"
#include "tests/support/catch.h"

namespace kpad::test {

TEST_CASE("a mistake in a lesson is refused, by file and key", "[lessons]") {
    const auto [file, from, to, complaint] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{"lesson.toml", "format = 1", "format = 2\nnew_key = 1", "lesson.toml: It has format 2"},
         {"lesson.toml", "title = \"Scaling\"", "", "It needs a title"},
         {"lesson.toml", "at_most", "at_mots", "goal 2: 'at_mots' is not a key"},
         {"lesson.toml", "at_most = \"n\"", "", "needs at_most or at_least"},
         {"lesson.toml", "at_most = \"n\"", "at_most = \"size\"", "size"},
         {"lesson.toml", "\"lanes\"", "\"lane\"", "lanes"},
         {"lesson.toml", "kind = \"counter\"", "kind = \"count\"", "not a kind of goal"},
         {"lesson.toml", "st.global", "st.gobal", "not a kind of PTX instruction"},
         {"lesson.toml", "st.global", "STG", "not a kind of PTX instruction"},
         {"starter.kpad.toml", "type = 'f32'", "", "buffers.v needs a type"},
         {"lesson.toml", "n = 65", "m = 65", "goal 1"},
         {"lesson.toml", "[[goal]]", "[[goal", "line 5"},
         {"starter.kpad.toml", "[expect.v]\nvalue = '2 * i'", "", "It needs an [expect.NAME]"},
         {"starter.kpad.toml", "value = '2 * i'", "kernel = 'scale'", "the student's own source"},
         {"starter.kpad.toml", "value = '2 * i'", "file = 'answers/v.npy'", "does not come with it"}}));
    const Sandbox sandbox;
    const fs::path folder = writeScaleLesson(sandbox, "scale");
    sandbox.write("scale/" + file, replaced(sandbox.read("scale/" + file), from, to));
    CHECK_THROWS_WITH(readLessons(folder), says(complaint));
}

TEST_CASE("a lesson that no student could pass is refused", "[lessons]") {
    const auto [file, from, to, complaint] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{"starter.kpad.toml", "expect.v", "expect.z", "cannot be run"},
         {"starter.kpad.toml", "cdiv(n", "cdiv(m", "cannot be run"},
         {"answers/solution.cu", "*=", "-=", "misses a goal"}}));
    const Sandbox sandbox;
    const fs::path folder = writeScaleLesson(sandbox, "scale");
    sandbox.write("scale/" + file, replaced(sandbox.read("scale/" + file), from, to));
    CHECK_THROWS_WITH(Grader(readLessons(folder).front(), std::make_shared<Workers>()).requireSound(), says(complaint));
}

TEST_CASE("a lesson that was saved on Windows reads like a clean one", "[lessons]") {
    const Sandbox sandbox;
    const fs::path folder = writeScaleLesson(sandbox);
    const auto clean = readLessons(folder).front();
    for (const auto& [name, text] : clean->files)
        writeFileAtomically(folder / name, encodeText(text, {TextFormat::Encoding::Utf8WithMark, "\r\n"}));
    sandbox.write("course/01-scale/Thumbs.db", "");
    const auto saved = readLessons(folder.parent_path()).front();
    CHECK(saved->name == "scale");
    CHECK(saved->title == "Scaling");
    CHECK(saved->text == clean->text);
    CHECK(saved->starter == clean->starter);
    CHECK(saved->studentFiles().size() == 2);
}

TEST_CASE("a class is graded past work that hangs, does not compile or is not its own", "[lessons]") {
    const Sandbox sandbox;
    const fs::path lesson = writeScaleLesson(sandbox);
    const std::string twice =
        replaced(kScaleKernel, "values[i] *= factor;",
                 "{ volatile float* v = values; float old = v[i]; v[i] = 0; v[i] = old * factor; }");
    sandbox.write("class/a-broken.cu", "int int");
    sandbox.write("class/b-hangs.cu",
                  replaced(kScaleKernel, "if (i", "while (*(volatile float*)values == 0) {}\nif (i"));
    sandbox.write("class/c-right.CU", encodeText(kScaleKernel, {TextFormat::Encoding::Utf16Little, "\r\n"}));
    sandbox.write("class/d-folder/src/scale.cu", "#include \"mine.cuh\"");
    sandbox.write("class/d-folder/src/mine.cuh", kScaleKernel);
    sandbox.write("class/d-folder/old.cu", "");
    sandbox.write("class/e-borrows/a.cu", "#include \"../d-folder/src/mine.cuh\"");
    sandbox.write("class/f-own-goals/scale.cu", replaced(kScaleKernel, "*= factor", "= 0"));
    sandbox.write("class/f-own-goals/scale.kpad.toml", std::string(kScaleLaunch) + "[expect.v]\nvalue = 0\n");
    sandbox.write("class/g-essay.pdf", "%PDF");
    sandbox.write("class/h-wasteful.cu", twice);
    sandbox.write("class/.DS_Store", "");
    writeHandout({{{"src/a.cu", "#include \"../include/a.h\""}, {"include/a.h", kScaleKernel}}, "src/a.cu"},
                 sandbox.path("class/i-zipped.zip"));
    sandbox.write("class/j-includes/a.cu", "#include <a.h>");
    sandbox.write("class/j-includes/a.kpad.toml", "compile.include = ['include']");
    sandbox.write("class/j-includes/include/a.h", kScaleKernel);
    sandbox.write("class/k-points-away/a.cu", "#include <a.h>");
    sandbox.write("class/k-points-away/a.kpad.toml", "compile.include = ['../j-includes/include']");
    sandbox.write("class/l-misnamed.cuh", kScaleKernel);
    const fs::path solution = lesson / "answers/solution.cu";
    sandbox.write("class/m-hides-it.cu", fmt::format("#/**/include \"{}\"", solution.string()));
    sandbox.write("class/n-by-macro/a.cu", "#define MINE \"a.h\"\n#include MINE");
    sandbox.write("class/n-by-macro/a.h", kScaleKernel);
    sandbox.write("class/o-linked-header/a.cu", "#include \"a.h\"");
    createFolder(sandbox.path("class/p-linked-source"));
    for (const char* link : {"o-linked-header/a.h", "p-linked-source/a.cu", "q-link.cu"})
        fs::create_symlink(solution, sandbox.path("class") / link);

    Grader grader(readLessons(lesson).front(), std::make_shared<Workers>());
    std::string marks;
    for (const fs::path& submission : findSubmissions(sandbox.path("class"))) {
        const double seconds = submission.filename() == "b-hangs.cu" ? 0.2 : 60;
        const auto [name, grade] = markSubmission(grader, submission, {.timeoutSeconds = seconds});
        marks += fmt::format("{} {} {}\n", name, statusName(grade.status), ticksOf(grade));
    }
    CHECK(marks == "a-broken.cu compile-error --\n"
                   "b-hangs.cu fault --\n"
                   "c-right.CU ok ++\n"
                   "d-folder/ ok ++\n"
                   "e-borrows/ bad-input --\n"
                   "f-own-goals/ failed --\n"
                   "g-essay.pdf bad-input --\n"
                   "h-wasteful.cu failed +-\n"
                   "i-zipped.zip ok ++\n"
                   "j-includes/ ok ++\n"
                   "k-points-away/ compile-error --\n"
                   "l-misnamed.cuh bad-input --\n"
                   "m-hides-it.cu bad-input --\n"
                   "n-by-macro/ ok ++\n"
                   "o-linked-header/ bad-input --\n"
                   "p-linked-source/ bad-input --\n"
                   "q-link.cu bad-input --\n");
}

TEST_CASE("a source that takes too long to compile gets a mark, and the next one is graded", "[lessons]") {
    const Sandbox sandbox;
    Grader grader(readLessons(writeScaleLesson(sandbox)).front(), std::make_shared<Workers>());
    const std::string endless =
        "template <int N, class T> struct S { static const int v = S<N - 1, T*>::v + "
        "S<N - 1, T[1]>::v; };\ntemplate <class T> struct S<0, T> { static const int v = 0; };\n"
        "__global__ void scale(int* out) { *out = S<40, int>::v; }";
    CHECK(grader.grade(endless, {}, {.compileSeconds = 0.3}).message == "It did not compile within 0.3 s.");
    CHECK(ticksOf(grader.grade(kScaleKernel, {}, {})) == "++");
}

TEST_CASE("a lesson's Python is not run until it is trusted", "[lessons]") {
    const Sandbox sandbox;
    const fs::path folder = writeScaleLesson(sandbox, "scale");
    sandbox.write("scale/twice.py", "def twice(v):\n    return 2 * v\n");
    sandbox.write("scale/starter.kpad.toml", typedScaleLaunch() + "[expect.v]\npython = 'twice.py:twice'\n");
    Grader grader(readLessons(folder).front(), std::make_shared<Workers>());
    CHECK_THROWS_WITH(grader.requireReady({}), says("--trust"));
    CHECK(ticksOf(grader.grade(kScaleKernel, {}, {})) == "--");
    CHECK(ticksOf(grader.grade(kScaleKernel, {}, {.trustsPython = true})) == "++");
}

TEST_CASE("text in a CSV stays text", "[lessons]") {
    CHECK(csvRow({"plain", "-1.5", "", "a,b", "say \"x\"", "two\nlines"}) ==
          "plain,-1.5,,\"a,b\",\"say \"\"x\"\"\",\"two\nlines\"\n");
    CHECK(csvRow({"=1+1", "+x", "-x", "@x", " =x", "a;=b", "-inf"}) == "'=1+1,'+x,'-x,'@x,' =x,\"a;=b\",'-inf\n");
}

TEST_CASE("a desk keeps the student's work and progress, and a newer Kernelpad's record", "[lessons]") {
    const Sandbox sandbox;
    const LessonFolder lessonFolder(sandbox.path(""), findLesson("guards"));
    lessonFolder.layOut(false);
    CHECK_FALSE(isFile(lessonFolder.solutionFile()));
    sandbox.write("guards/guards.cu", "// mine");
    lessonFolder.layOut(true);
    CHECK(sandbox.read("guards/guards.cu") == "// mine");
    CHECK(sandbox.read("guards/guards-solution.cu") == lessonFolder.lesson()->solution);

    lessonFolder.writeProgress({2, 1, true});
    CHECK(sandbox.read("guards.progress.toml") == "format = 1\ngoals_met = 2\nhints_shown = 1\ndone = true\n");
    CHECK(lessonFolder.readProgress() == LessonProgress{2, 1, true});
    sandbox.write("guards.progress.toml", "format = 2\n");
    CHECK_THROWS_WITH(lessonFolder.writeProgress({1}), says("format 2"));
    CHECK(sandbox.read("guards.progress.toml") == "format = 2\n");
}

} // namespace kpad::test
