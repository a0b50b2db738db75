#pragma once

#include "core/program/program.h"

#include <elfutils/libdw.h>

#include <functional>

// What the readers of a cubin's and of a PTX text's DWARF have in common.
namespace kpad::dwarf {

/// Visits the root of each compilation unit of an ELF file. One without DWARF has none.
void forEachUnit(Bytes elf, const std::function<void(Dwarf_Die)>& visit);

std::string textOf(Dwarf_Die die, unsigned name);
std::uint64_t numberOf(Dwarf_Die die, unsigned name);
std::vector<Dwarf_Die> childrenOf(Dwarf_Die die, int tag);
/// Follows at most `pointerDepth` pointers, which keeps a linked list's type finite.
Field typeOf(Dwarf_Die owner, int pointerDepth);

} // namespace kpad::dwarf
