#pragma once

#include "core/compile/host/declarations.h"
#include "core/compile/host/unit.h"

namespace kpad::host {

/// A unit's tokens as written, without those inside the bodies of functions that no type can depend on.
std::string interfaceOf(const Unit& unit, const std::vector<Declaration>& declarations);

} // namespace kpad::host
