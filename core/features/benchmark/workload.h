#pragma once

#include "core/session/kernel_session.h"

namespace kpad {

/// What a run moves and computes, from [bench] or else inferred. Zero where that is unknown.
struct Work {
    double bytes = 0;
    double flops = 0;
    bool bytesAreInferred = false;
    bool flopsAreInferred = false;
    bool isInDoubles = false;
};

/// Throws for a mistake in [bench].
Work workOf(const Bound& bound);

/// The plan with a call of cuBLAS in place of its launches. Throws unless it is, or [bench] says that it is, a GEMM.
Plan cublasPlan(const Bound& bound);

} // namespace kpad
