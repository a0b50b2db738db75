#pragma once

#include "core/engine/routine.h"

namespace kpad::engine {

/// Moves to the prologue each op whose result is the same in every block, and drops copies of presets.
void hoistInvariants(Routine& routine);

/// Works out which registers waiting lanes may still read, which lets the running lanes write the rest unmasked.
void computeLiveness(Routine& routine);

} // namespace kpad::engine
