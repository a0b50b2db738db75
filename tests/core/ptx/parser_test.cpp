
#include "core/ptx/parser.h"
#include "core/ptx/pruning.h"
#include "tests/support/catch.h"

namespace kpad::test {
namespace {

constexpr const char* kModule = R"(.version 8.0
.target sm_80, debug
.address_size 64
.const .align 4 .u16 table[2][3] = {{1, 2}, {0x10, -1, 1 + 2 * 3}};
.global .u64 pointer = generic(table) + 4;
// A comment.
.visible .entry k(.param .u8 small, .param .align 16 .b8 large[32], .param .u64 .ptr .global .align 64 p)
.maxntid 128, 2
{
    .reg .b32 %r<3>;
    .loc 1 10 4
    .loc 2 99 1, function_name $L__info_string0, inlined_at 1 10 4
again:
    @!p ld.global.L2::128B.v2.u32 {%r1, _}, [%rd1+-8];
    { .reg .pred q; setp.lt.f32 p|q, 1.5, 0fBF800000; }
}
.file 1 "/home/caf\303\251/k.cu"
.file 2 "/cuda/include/fp16.h"
.section .debug_str
{
.b8 1, 2
}
)";

} // namespace

TEST_CASE("PTX declarations give their layout and their initial bytes", "[ptx]") {
    const ptx::Module module = ptx::parse(kModule);
    std::array<std::uint16_t, 6> table{};
    REQUIRE(module.variables[0].initial.size() == sizeof table);
    std::memcpy(table.data(), module.variables[0].initial.data(), sizeof table);
    CHECK(table == std::array<std::uint16_t, 6>{1, 2, 0, 16, 0xffff, 7});
    CHECK(module.variables[1].relocations.at(0).addend == 4);
    CHECK(ptx::packedOffsets(module.functions[0].parameters) == std::vector<std::uint64_t>{0, 16, 48, 56});
    CHECK(module.functions[0].tuning.at("maxntid") == Dim3{128, 2, 1});
}

TEST_CASE("PTX instructions keep their guards, modifiers, operands and scopes", "[ptx]") {
    const ptx::Module module = ptx::parse(kModule);
    const ptx::Instruction& load = module.functions[0].instructions.at(0);
    CHECK(load.mnemonic() == "ld.global.L2::128B.v2.u32");
    CHECK((load.guard && load.guard->negated));
    CHECK(load.ptxLine == 14);
    CHECK(static_cast<std::int64_t>(load.operands.at(1).elements.at(0).literal.bits) == -8);
    const ptx::Instruction& compare = module.functions[0].instructions.at(1);
    CHECK(compare.scope == 1);
    CHECK(compare.operands.at(0).kind == ptx::Operand::Kind::Pair);
    CHECK(compare.operands.at(1).literal.as(ptx::Type::F32) == 0x3fc00000);
}

TEST_CASE("an instruction inlined from a toolkit header belongs to the user's line", "[ptx]") {
    const ptx::Module module = ptx::parse(kModule);
    const SourceLine place = userLine(module, module.functions[0].instructions[0].location, {"/cuda/include"});
    CHECK(place.file == "/home/café/k.cu");
    CHECK(place.line == 10);
}

TEST_CASE("pruning keeps the variables that code, an initial value or the user names", "[ptx]") {
    const std::string kept = ".global .align 1 .b8 _Z1a;\n.global .align 1 .b8 _Z1b;\n.global .align 8 .u64 _Z1c = "
                             "_Z1b;\nmov.u64 %rd1, _Z1c;\n";
    CHECK(ptx::withoutUnusedVariables(kept + ".global .align 4 .u32 _Z1d = 8;", {"_Z1a"}) == kept + "\n");
}

TEST_CASE("broken PTX is refused with its line", "[ptx]") {
    const auto [text, line] =
        GENERATE(table<std::string, int>({{".entry k() {\n add.u32 a, b c;\n}", 2},
                                          {".entry k() {\n\n ret;", 3},
                                          {".global .u8 a[1] = {1, 2};", 1},
                                          {"\n.global .u8 a[99999999999][99999999999];", 2},
                                          {".global .u8 a = 1 / 0;", 1},
                                          {".entry k() { mov.u32 a, " + std::string(100000, '(') + "; }", 1}}));
    try {
        ptx::parse(text);
        FAIL("It was accepted.");
    } catch (const ptx::SyntaxError& error) {
        CHECK(error.line() == line);
    }
}

} // namespace kpad::test
