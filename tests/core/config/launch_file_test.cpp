#include "core/config/launch_file.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <random>

namespace kpad::test {
namespace {

constexpr const char* kCommented = R"(# Über das Experiment
format = 1
author = "someone"   # not ours

[vars]
n = 1_000  # größer → langsamer
k = "n / 2"

[buffers.v]  # the input
shape = [
  "n",  # rows
  3,
]
colour = "blue"

[[launch]]  # first
kernel = "a"
args = { x = "v", "ñ" = 1.50, n = "n" }

# about the second
[[launch]]  # second
kernel = "b"
note = 2
)";

template <class Change>
std::string edited(const std::string& text, const Change& change) {
    Config config = parseLaunchText(text);
    change(config);
    return updatedLaunchText(text, config);
}

void changeAtRandom(Config& config, std::mt19937& random) {
    const auto pick = [&](auto& items) { return items.begin() + static_cast<std::ptrdiff_t>(random() % items.size()); };
    const std::string name = fmt::format("x{}", random() % 4);
    const std::string value = random() % 2 == 0 ? std::to_string(random() % 9) : "n + \"1\"";
    switch (random() % 11) {
    case 0:
        findNamed(config.vars, name) ? void(findNamed(config.vars, name)->text = value)
                                     : config.vars.push_back({name, value});
        break;
    case 1: config.vars.empty() ? void() : void(config.vars.erase(pick(config.vars))); break;
    case 2:
        findNamed(config.buffers, name) ? void() : config.buffers.push_back({.name = name, .shape = {value}});
        break;
    case 3: config.buffers.empty() ? void() : void(config.buffers.erase(pick(config.buffers))); break;
    case 4: config.buffers.empty() ? void() : void(pick(config.buffers)->fill = value); break;
    case 5: config.launches.push_back({.kernel = name, .grid = {value, "2"}}); break;
    case 6: config.launches.empty() ? void() : void(config.launches.erase(pick(config.launches))); break;
    case 7:
        config.launches.empty() ? void() : pick(config.launches)->args.set({name, "y"}, Value::expression(value));
        break;
    case 8: config.launches.empty() ? void() : pick(config.launches)->args.erase({name}); break;
    case 9:
        config.compile.defines = random() % 2 == 0 ? std::vector<NamedText>{{name, value}} : std::vector<NamedText>();
        break;
    default: config.compile.arch = random() % 2 == 0 ? "sm_90" : "";
    }
}

} // namespace

TEST_CASE("saving an unchanged set-up changes nothing", "[launch file]") {
    CHECK(edited(kCommented, [](Config&) {}) == kCommented);
}

TEST_CASE("an edit changes its own value and nothing around it", "[launch file]") {
    CHECK(edited(kCommented, [](Config& config) { config.vars[0].text = "2 * 64"; }) ==
          replaced(kCommented, "1_000", "\"2 * 64\""));
    CHECK(edited(kCommented, [](Config& config) { config.buffers[0].shape[1] = "4"; }) ==
          replaced(kCommented, "  3,", "  4,"));
    CHECK(edited(kCommented, [](Config& config) { config.launches[0].args.put("n", Value::expression("7")); }) ==
          replaced(kCommented, "n = \"n\"", "n = 7"));
    CHECK(edited(kCommented, [](Config& config) { config.buffers[0].fill = "i"; }) ==
          replaced(kCommented, "\"blue\"\n", "\"blue\"\nfill = \"i\"\n"));
}

TEST_CASE("a comment outlives the value that it stood beside", "[launch file]") {
    CHECK(edited(kCommented, [](Config& config) { config.vars.erase(config.vars.begin()); }) ==
          replaced(kCommented, "n = 1_000  ", ""));
}

TEST_CASE("a new buffer goes after the others, and a removed launch leaves the rest their own keys", "[launch file]") {
    CHECK(edited(kCommented, [](Config& config) { config.buffers.push_back({.name = "w", .shape = {"8"}}); }) ==
          replaced(kCommented, "\"blue\"\n", "\"blue\"\n\n[buffers.w]\nshape = [8]\n"));
    CHECK_THAT(edited(kCommented, [](Config& config) { config.launches.erase(config.launches.begin()); }),
               says("# about the second\n[[launch]]  # second\nkernel = \"b\"\nnote = 2\n") && !says("# first"));
}

TEST_CASE("any edits to any layout read back, and keep comments and unknown keys", "[launch file]") {
    const std::string layout =
        GENERATE(as<std::string>(), "",
                 "[vars]\nn = 1\n[buffers.x1]\nfill = 1\n[[launch]]\n[launch.args]\nx1.y = 2\n[launch.args.x2]\ny = 1",
                 "vars = { n = 1 }\nbuffers = { x1 = { fill = 1 } }\nlaunch = [{ kernel = 'k', args.x1.y = 2 }]",
                 "vars.n = 1\ncompile.arch = 'sm_80'\nbuffers.x1.fill = 1\n[[launch]]\nargs.x1 = { y = 1 "
                 "}\n[compile.defines]\nA = 1",
                 "[buffers]\nx1 = { fill = 1 }\nx2.fill = 2\n[[launch]]\n[buffers.x3]\n[[launch]]\ngrid = 1");
    std::mt19937 random(7); // NOLINT(cert-msc*): the test must repeat.
    for (int trial = 0; trial < 30; ++trial) {
        std::string text = "# mine\nextra = [1, 2]  # also mine\n" + layout;
        for (int step = 0; step < 12; ++step) {
            Config config = parseLaunchText(text);
            changeAtRandom(config, random);
            CAPTURE(text, treeOf(config).toml());
            text = updatedLaunchText(text, config);
            REQUIRE(treeOf(parseLaunchText(text)) == treeOf(config));
        }
        CHECK(text.starts_with("# mine\nextra = [1, 2]  # also mine\n"));
    }
}

TEST_CASE("a launch file from Windows is read, and saved as it was", "[launch file]") {
    const Sandbox sandbox;
    const fs::path file = sandbox.write("a.kpad.toml", "\xEF\xBB\xBF"
                                                       "format = 1\r\n[vars]\r\nn = 1 # one\r\n");
    Config config = readLaunchFile(file);
    config.vars.at(0).text = "2";
    saveLaunchFile(file, config);
    CHECK(sandbox.read("a.kpad.toml") == "\xEF\xBB\xBF"
                                         "format = 1\r\n[vars]\r\nn = 2 # one\r\n");
}

TEST_CASE("a launch file that cannot be read is refused by line or field, and never overwritten", "[launch file]") {
    const auto [text, cause] =
        GENERATE(table<std::string, std::string>({{"format = 2", "format 2"},
                                                  {"\n[vars\n", "line 2"},
                                                  {"[launch]\ngrid = 1", "[[launch]]"},
                                                  {"[[launch]]\ngrid = { x = 1 }", "launch[0].grid"},
                                                  {"loop.swap = ['a', 'b']", "pairs"},
                                                  {"vars.n = [1]", "vars.n"}}));
    const Sandbox sandbox;
    const fs::path file = sandbox.write("a.kpad.toml", text);
    CHECK_THROWS_WITH(readLaunchFile(file), says("a.kpad.toml") && says(cause));
    CHECK_THROWS(saveLaunchFile(file, {}));
    CHECK(sandbox.read("a.kpad.toml") == text);
}

TEST_CASE("a launch file past a limit is refused, and dots in its strings and comments count for nothing",
          "[launch file]") {
    std::string dots;
    for (int i = 0; i < 100'000; ++i)
        dots += "a.";
    CHECK_THROWS_WITH(parseLaunchText("\n" + dots + "a = 1"), says("line 2") && says("32 parts"));
    CHECK_THROWS_WITH(parseLaunchText("a = " + std::string(200, '[') + std::string(200, ']')), says("100 deep"));
    CHECK_THROWS_WITH(parseLaunchText(std::string(2 << 20, '\n')), says("1 MiB"));
    for (const std::string quote : {"'", "\"", "'''", R"(""")"})
        CHECK(parseLaunchText(fmt::format("# it's {0}\nsource = {1}{0}{1}", dots, quote)).source == dots);
}

TEST_CASE("a launch file's ending may be in capitals", "[launch file]") {
    CHECK(isLaunchFile("SCALE.KPAD.TOML"));
    CHECK_FALSE(isLaunchFile("SCALE.TOML"));
}

TEST_CASE("an unknown key is named with the nearest known one", "[launch file]") {
    const auto [text, key, nearest] = GENERATE(table<std::string, std::string, std::string>({
        {"[buffers.v]\nshap = 1", "buffers.v.shap", "'shape'"},
        {"[expectation.v]\nvalue = 1", "expectation", "'expect'"},
        {"[[launch]]\nblocks = 1", "launch[0].blocks", "'block'"},
        {"bench.gemm.alfa = 2", "bench.gemm.alfa", "'alpha'"},
    }));
    std::vector<Problem> unknownKeys;
    parseLaunchText(text, &unknownKeys);
    CHECK_THAT(unknownKeys.at(0).text(), says(key) && says(nearest));
}

TEST_CASE("bytes that are not UTF-8 survive in a launch file's comments, and are refused in its values",
          "[launch file]") {
    const std::string text = "format = 1 # caf\xe9\n[vars] # \xa9\xa9\nn = 1 # gr\xf6\xdf"
                             "e\n";
    Config config = parseLaunchText(text);
    config.vars.at(0).text = "22";
    CHECK(updatedLaunchText(text, config) == replaced(text, "n = 1", "n = 22"));
    CHECK_THROWS_WITH(parseLaunchText("\nsource = 'caf\xe9.cu'"), says("line 2") && says("utf-8"));
}

TEST_CASE("a source and its launch file find each other whatever the case of their endings", "[launch file]") {
    const Sandbox sandbox;
    const fs::path source = sandbox.write(GENERATE("X.cu", "X.CU", "X.Ptx"), "");
    const fs::path launchFile = sandbox.write(GENERATE("X.kpad.toml", "X.KPAD.TOML"), "");
    CHECK(launchFileFor(source) == launchFile);
    CHECK(sourceFor(launchFile, {}) == source);
}

} // namespace kpad::test
