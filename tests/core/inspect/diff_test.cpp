#include "core/base/text.h"
#include "tests/core/inspect/inspected.h"

#include <numeric>
#include <random>

namespace kpad::test {
namespace {

using namespace inspect;

std::string changesBetween(const std::string& before, const std::string& after) {
    Sandbox sandbox;
    const auto old = inspected(sandbox, ptxKernel(before));
    const Listing diff = diffOf(*old, *inspected(sandbox, ptxKernel(after)), nullptr, Language::Ptx, kWholeContext);
    std::string changes;
    for (const std::string_view line : split(diff.text, '\n'))
        if (!line.starts_with(' '))
            changes += fmt::format("{}{};", line[0], trim(line.substr(1)));
    return changes;
}

} // namespace

TEST_CASE("renumbered registers and labels are no difference, and one more instruction is one", "[inspect][diff]") {
    std::mt19937 random(GENERATE(1U, 2U, 3U, 4U));
    std::vector<int> names(90);
    std::iota(names.begin(), names.end(), 0);
    std::ranges::shuffle(names, random);
    const std::size_t insertAt = 5 + random() % 70;
    std::string before = "mov.b32 %r0, 1;\nA:\n";
    std::string after = fmt::format("mov.b32 %r{}, 1;\nother:\n", names[0]);
    std::string longer = after;
    for (std::size_t i = 1; i < 80; ++i) {
        const char* opcode = random() % 4 == 0 ? "mul.lo" : "add";
        const std::size_t a = random() % i;
        const std::size_t b = random() % i;
        before += fmt::format("{}.u32 %r{}, %r{}, %r{};\n", opcode, i, a, b);
        const std::string line = fmt::format("{}.u32 %r{}, %r{}, %r{};\n", opcode, names[i], names[a], names[b]);
        after += line;
        longer += (i == insertAt ? "add.u32 %r97, %r98, %r98;\n" : "") + line;
    }
    CHECK(changesBetween(before + "@%p1 bra A;", after + "@%p2 bra other;").empty());
    CHECK(changesBetween(before + "@%p1 bra A;", longer + "@%p2 bra other;") == "+add.u32 %r97, %r98, %r98;");
}

TEST_CASE("operands that trade places, and a branch that goes elsewhere, are differences", "[inspect][diff]") {
    const std::string start = "mov.b32 %r1, 1;\nA:\nmov.b32 %r2, 2;\nB:\n";
    CHECK(changesBetween(start + "sub.u32 %r3, %r1, %r2;", start + "sub.u32 %r3, %r2, %r1;") ==
          "-sub.u32 %r3, %r1, %r2;+sub.u32 %r3, %r2, %r1;");
    CHECK(changesBetween(start + "@%p1 bra A;", start + "@%p1 bra B;") == "-@%p1 bra A;+@%p1 bra B;");
    CHECK(changesBetween(start + "not.b32 %r3, %r2;", replaced(start, "2;", "7;") + "not.b32 %r3, %r2;") ==
          "-mov.b32 %r2, 2;+mov.b32 %r2, 7;");
}

} // namespace kpad::test
