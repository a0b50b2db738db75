#include "core/inspect/resources.h"

#include "core/base/text.h"
#include "core/inspect/glossary.h"

namespace kpad::inspect {
namespace {

constexpr std::array kKinds{"float",   "double",  "half",   "tensor", "integer", "logic",
                            "convert", "move",    "global", "shared", "local",   "constant",
                            "generic", "texture", "atomic", "sync",   "branch",  "other"};

/// The glossary says what an opcode does, and in PTX the modifiers say to what.
std::string_view kindOf(const Statement& statement, Language language) {
    const std::string_view kind = glossaryOf(language).kindOf(statement.opcode());
    if (statement.mnemonic.starts_with("IMAD.MOV") ||
        (statement.opcode() == "HFMA2" && statement.text.find("-RZ, RZ,") != std::string::npos))
        return "move"; // They borrow an idle unit.
    if (kind == "arithmetic") {
        const auto hasAny = [&](std::initializer_list<const char*> types) {
            return std::ranges::any_of(types, [&](const char* type) { return statement.has(type); });
        };
        return statement.has("f64")                         ? "double"
               : statement.has("f32")                       ? "float"
               : hasAny({"f16", "f16x2", "bf16", "bf16x2"}) ? "half"
                                                            : "integer";
    }
    if (kind != "memory")
        return kind;
    for (const char* space : {"global", "shared", "local"})
        if (statement.mnemonic.find(std::string(".") + space) != std::string::npos)
            return space;
    return statement.has("const") || statement.mnemonic.find(".param") != std::string::npos ? "constant" : "generic";
}

} // namespace

std::string Figure::valueText() const {
    return fmt::format("{}{}", value, isBytes ? " B" : "");
}

std::string Figure::changeText() const {
    return change == 0 ? "" : fmt::format("{:+}{}", change, isBytes ? " B" : "");
}

Figures resourcesOf(const Kernel& kernel, const Assembly& ptx) {
    std::set<std::string> mentioned;
    for (const Routine* routine : ptx.routinesOf(kernel.symbol))
        mentioned.insert(routine->mentions.begin(), routine->mentions.end());
    std::uint64_t constant = 0;
    for (const auto& [symbol, bytes] : ptx.constantBytes)
        constant += mentioned.contains(symbol) ? bytes : 0;
    Figures figures{{"shared memory", kernel.sharedBytes, true},
                    {"constant memory", constant, true},
                    {"parameters", kernel.parameterBytes, true}};
    if (kernel.registers != 0) {
        figures.insert(figures.begin(), {"registers", kernel.registers});
        figures.insert(figures.end(), {{"local memory", kernel.localBytes, true},
                                       {"spill stores", kernel.spillStoreBytes, true},
                                       {"spill loads", kernel.spillLoadBytes, true}});
    }
    return figures;
}

Figures mixOf(const Assembly& assembly, const std::string& kernelSymbol) {
    Figures figures{{"all"}};
    for (const char* kind : kKinds)
        figures.push_back({kind});
    for (const Routine* routine : assembly.routinesOf(kernelSymbol)) {
        for (const Statement& statement : routine->statements) {
            if (statement.isLabel() || statement.isPadding)
                continue;
            Figure* figure = findNamed(figures, kindOf(statement, assembly.language));
            ++(figure ? *figure : figures.back()).value;
            ++figures.front().value;
        }
    }
    return figures;
}

void compare(Figures& figures, const Figures& earlier) {
    for (Figure& figure : figures)
        if (const Figure* old = findNamed(earlier, figure.name))
            figure.change = static_cast<std::int64_t>(figure.value - old->value);
}

} // namespace kpad::inspect
