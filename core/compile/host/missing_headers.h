#pragma once

#include "core/compile/host/selection.h"

namespace kpad::host {

/// The first #if whose outcome a missing header could have changed, and which may shape the selected code; or null.
const Unit::Doubt* doubtThatMatters(const Unit& unit, const std::vector<Declaration>& declarations,
                                    const Selection& selection);

} // namespace kpad::host
