#pragma once

#include "core/base/basics.h"

namespace kpad {

/// The DWARF that a PTX text spells out, as an ELF file for libdw. Unlike a cubin's, it describes the PTX itself: a
/// label's address is its line in the text, and a variable's is its index in `symbols`.
struct DebugSections {
    Bytes elf;
    std::vector<std::string> symbols;
};

DebugSections assembleDebugSections(std::string_view ptx);

} // namespace kpad
