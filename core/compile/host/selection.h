#pragma once

#include "core/compile/host/declarations.h"
#include "core/compile/host/unit.h"

namespace kpad::host {

struct SelectionRules {
    bool isDeviceByDefault = false;
    std::vector<std::string> instances; ///< The names in these count as used.
    std::set<const Declaration*> excluded;
    /// Declared but not defined, so that code which needs one fails, and takes no other overload or template instead.
    std::set<const Declaration*> emptied;
};

/// The part of a unit that device code reaches. A name is taken to mean every declaration that has it.
struct Selection {
    std::vector<bool> isKept; ///< For each token.
    /// Text to stand in place of a token, where leaving host code out would change a type's layout or meaning.
    std::map<std::size_t, std::string> replacements;
    std::vector<const Declaration*> doubtful; ///< Kept, though perhaps no kernel needs them.
    /// Names that the kept code uses and the unit does not declare, also as "std::name" and the like.
    std::set<std::string> foreignNames;
    std::set<std::string_view> wantedHostNames; ///< Host code that the kept code names, or its classes have.
    bool hasHostCode = false;
    bool isWholeProgram = false; ///< It has main, or launches a kernel from the host.
    bool launchesFromDevice = false;
};

Selection select(const Unit& unit, const std::vector<Declaration>& declarations, const SelectionRules& rules);

} // namespace kpad::host
