#include "core/platform/file_watch.h"
#include "core/platform/host.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <sys/resource.h>

#include <csignal>

namespace kpad::test {

using namespace std::string_literals;

TEST_CASE("a save that fails part-way leaves the old file and nothing else", "[files]") {
    const Sandbox sandbox;
    const fs::path file = sandbox.write("a.cu", "old");
    rlimit limit{};
    ::getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit tiny{100, limit.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &tiny);
    std::string message;
    try {
        writeFileAtomically(file, std::string(1000, 'x'));
    } catch (const Error& error) {
        message = error.what();
    }
    ::setrlimit(RLIMIT_FSIZE, &limit);
    CHECK_THAT(message, says("Could not save") && says("a.cu"));
    CHECK(sandbox.read("a.cu") == "old");
    CHECK(entriesStartingWith(file.parent_path(), "").size() == 1);
}

TEST_CASE("a write goes through a link only on request, and keeps the permissions", "[files]") {
    const Sandbox sandbox;
    const fs::path file = sandbox.write("real.cu", "old");
    const auto permissions = fs::perms::owner_all | fs::perms::group_read;
    fs::permissions(file, permissions);
    fs::create_symlink(file, sandbox.path("link.cu"));
    CHECK_THROWS_WITH(writeFileAtomically(sandbox.path("link.cu"), "new"), says("link.cu is a link"));
    CHECK(sandbox.read("real.cu") == "old");
    writeFileAtomically(followLinks(sandbox.path("link.cu")), "new");
    CHECK(sandbox.read("real.cu") == "new");
    CHECK(fs::is_symlink(sandbox.path("link.cu")));
    CHECK(fs::status(file).permissions() == permissions);
}

TEST_CASE("a text file reads the same in every encoding, and is saved as it was", "[files]") {
    const auto stored = GENERATE("é\n1\n"s, "é\r\n1\r\n"s, "\xEF\xBB\xBFé\n1\n"s, "é\r1\r"s,
                                 "\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0\x31\0\0\0\n\0\0\0"s,
                                 "\xFF\xFE\xE9\0\r\0\n\0\x31\0\r\0\n\0"s, "\xFE\xFF\0\xE9\0\n\0\x31\0\n"s);
    const TextFile file = decodeText(stored);
    CHECK(file.text == "é\n1\n");
    CHECK(encodeText(file.text, file.format) == stored);
}

TEST_CASE("bytes that are not UTF-8 are kept as they are, beside those that are", "[files]") {
    const std::string stored = GENERATE("// caf\xE9 π\r\n"s, "\xEF\xBB\xBF// \x96\n"s);
    const TextFile file = decodeText(stored);
    CHECK(encodeText(file.text, file.format) == stored);
    CHECK(encodeText(file.text + "é", file.format) == stored + "é");
}

TEST_CASE("an output may not be an input under another name", "[files]") {
    const Sandbox sandbox;
    const std::vector inputs{sandbox.write("in/a.npy", "1"), sandbox.path("absent")};
    fs::create_hard_link(inputs[0], sandbox.path("hard.npy"));
    fs::create_directory_symlink(sandbox.path("in"), sandbox.path("alias"));
    for (const char* name : {"in/../in/a.npy", "hard.npy", "alias/a.npy"})
        CHECK_THROWS_WITH(requireSafeOutput(sandbox.path(name), inputs), says("one of the inputs"));
    CHECK_NOTHROW(requireSafeOutput(sandbox.path("alias/b.npy"), inputs));
    CHECK_NOTHROW(requireSafeOutput("/dev/stdout", inputs));
}

TEST_CASE("what is no text file is refused by name", "[files]") {
    const Sandbox sandbox;
    CHECK_THROWS_WITH(readTextFile(sandbox.write("binary.cu", "a\0b"s)), says("binary.cu is not a text file"));
    CHECK_THROWS_WITH(readTextFile(sandbox.write("cut.cu", "\xFF\xFE\n\0x"s)),
                      says("cut.cu: line 2 is not valid UTF-16"));
    CHECK_THROWS_WITH(readTextFile(sandbox.path("")), says("not an ordinary file"));
    CHECK_THROWS_WITH(readFile(sandbox.write("long.cu", "12345"), 4), says("the limit is 4 bytes"));
}

TEST_CASE("a watch reports each change once, and a new file when it appears", "[files]") {
    const Sandbox sandbox;
    const fs::path present = sandbox.write("a", "1");
    FileWatch watch;
    watch.watch({present, sandbox.path("b")});
    CHECK(watch.takeChanges().empty());
    sandbox.write("a", "2");
    sandbox.write("b", "1");
    CHECK(watch.takeChanges().size() == 2);
    CHECK(watch.takeChanges().empty());
}

} // namespace kpad::test
