#pragma once

#include "core/compile/host/declarations.h"
#include "core/compile/host/unit.h"
#include "core/program/program.h"

namespace kpad::host {

/// Gives each texture among the program's parameters and variables the modes with which the host code creates it.
/// Only constants that are put straight into a local descriptor are read; any other mode is marked as unknown.
void noteTextureModes(const Unit& unit, const std::vector<Declaration>& declarations, Program& program);

} // namespace kpad::host
