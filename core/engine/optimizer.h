#pragma once

#include "core/engine/routine.h"

namespace kpad::engine {

/// Makes a lowered routine ready to run, by the passes below in their order.
void optimize(Routine& routine, bool isKernel, const EngineOptions& options);

/// Moves to the prologue each op whose result is the same in every block, and drops copies of presets.
void hoistInvariants(Routine& routine);

/// Joins the steps by which an index becomes an address, and drops needless copies and results that nothing reads.
void fuseOps(Routine& routine);

/// Works out which registers waiting lanes may still read, which lets the running lanes write the rest unmasked.
void computeLiveness(Routine& routine);

/// Lets loads lend memory, and has values that never leave a basic block share a few registers, which stay in cache.
void reuseTemporaries(Routine& routine);

/// Takes out the ops that are marked, and mends the branches.
void removeOps(Routine& routine, const std::vector<bool>& isRemoved);

} // namespace kpad::engine
