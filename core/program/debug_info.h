#pragma once

#include "core/program/program.h"

namespace kpad {

/// The declarations in the DWARF of a -G cubin, by symbol.
struct DebugInfo {
    std::map<std::string, std::vector<Field>> parameters;
    std::map<std::string, Field> variables;
};

/// Reads the parameters of the given kernels and every module variable. A cubin without DWARF gives nothing.
DebugInfo readDebugInfo(Bytes cubin, const std::set<std::string>& kernelSymbols);

} // namespace kpad
