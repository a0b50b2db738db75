#include "core/program/debug_info.h"

#include "core/program/dwarf_reader.h"

#include <dwarf.h>

namespace kpad {
namespace {

using namespace dwarf;
constexpr int kPointerDepth = 2;

std::string symbolOf(Dwarf_Die die) {
    for (const unsigned name : {DW_AT_MIPS_linkage_name, DW_AT_linkage_name})
        if (std::string symbol = textOf(die, name); !symbol.empty())
            return symbol;
    return textOf(die, DW_AT_name);
}

void readScope(Dwarf_Die scope, const std::set<std::string>& kernelSymbols, DebugInfo& info) {
    for (const Dwarf_Die& variable : childrenOf(scope, DW_TAG_variable))
        info.variables[symbolOf(variable)] = typeOf(variable, kPointerDepth);
    for (const Dwarf_Die& function : childrenOf(scope, DW_TAG_subprogram)) {
        if (!kernelSymbols.contains(symbolOf(function)))
            continue;
        std::vector<Field>& parameters = info.parameters[symbolOf(function)] = {};
        for (const Dwarf_Die& parameter : childrenOf(function, DW_TAG_formal_parameter)) {
            parameters.push_back(typeOf(parameter, kPointerDepth));
            parameters.back().name = textOf(parameter, DW_AT_name);
        }
    }
    for (const Dwarf_Die& inner : childrenOf(scope, DW_TAG_namespace))
        readScope(inner, kernelSymbols, info);
}

} // namespace

DebugInfo readDebugInfo(Bytes cubin, const std::set<std::string>& kernelSymbols) {
    DebugInfo info;
    forEachUnit(std::move(cubin), [&](Dwarf_Die root) { readScope(root, kernelSymbols, info); });
    return info;
}

} // namespace kpad
