#include "core/base/text.h"
#include "core/platform/host.h"
#include "tests/core/engine/instruction_probe.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

#include <fstream>
#include <random>

namespace kpad::test {
namespace {

using Describe = std::function<std::string(const Bytes& got, const Bytes& want)>;

std::string digestOf(const Bytes& bytes) {
    return fmt::format("{:016x}", stableHash({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

std::vector<std::string> linesOf(const char* name) {
    const std::string text = readTextFile(sourceFolder() / "tests/data" / name).text;
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n'))
        if (!line.empty() && !line.starts_with('#'))
            lines.emplace_back(line);
    return lines;
}

/// Every mode of the engine must give what a GPU gave for the case of this name. On a GPU, that is checked afresh,
/// element by element, and appended to the file that KERNELPAD_RECORD names.
void checkAgainstRecord(const std::string& name, const DirectLaunch& launch, const Describe& describe) {
    static const auto recorded = linesOf("recorded.txt");
    const Bytes want = gpuUnderTest() ? runOn(*gpuUnderTest(), launch) : Bytes();
    if (const std::string record = environmentVariable("KERNELPAD_RECORD"); !want.empty() && !record.empty())
        std::ofstream(record, std::ios::app) << digestOf(want) << ' ' << name << '\n';
    for (const auto& [engine, device] : engines()) {
        CAPTURE(name, engine);
        Bytes got;
        CHECK_NOTHROW(got = runOn(*device, launch));
        if (!want.empty() && !got.empty() && got != want)
            FAIL_CHECK(describe(got, want));
        else if (want.empty())
            CHECK(contains(recorded, digestOf(got) + ' ' + name));
    }
}

} // namespace

TEST_CASE("instructions give the bits that a GPU gave", "[engine][device]") {
    for (const std::string& pattern : linesOf("instructions.txt")) {
        const InstructionProbe probe(expandBraces(pattern));
        checkAgainstRecord(pattern, probe.launch(),
                           [&](const Bytes& got, const Bytes& want) { return probe.describeDifferences(got, want); });
    }
}

// A kernel's first line is "// BLOCKS THREADS OPTION...", with a run for each option. It gets 64 KiB of seeded words.
TEST_CASE("whole kernels give the words that a GPU gave", "[engine][device]") {
    constexpr std::size_t kBytes = 1 << 16;
    Bytes input(kBytes);
    std::mt19937 random(1);
    std::ranges::generate(input, [&] { return static_cast<std::byte>(random()); });
    for (const fs::path& file : entriesStartingWith(sourceFolder() / "tests/data/kernels", "")) {
        const std::string source = readTextFile(file).text;
        const auto words = splitWords(source.substr(0, source.find('\n')));
        const auto count = [&](std::size_t word) {
            return Dim3{static_cast<std::uint32_t>(std::stoul(words.at(word))), 1, 1};
        };
        for (const std::string& option : std::span(words).subspan(3))
            checkAgainstRecord(file.filename().string() + ' ' + option,
                               {.code = compileDirectly(source, "sm_90a", {option}),
                                .shape = {count(1), count(2)},
                                .input = input,
                                .outputBytes = 4 * kBytes},
                               firstDifference);
    }
}

} // namespace kpad::test
