#pragma once

#include "core/compile/nvrtc.h"

namespace kpad {

/// Compiles CUDA C++ to PTX and a cubin, and reads the kernels' signatures. A mistake in the source is a result.
Program compileCuda(const Nvrtc& nvrtc, const CompileRequest& request);

/// Takes a .ptx source as its own compiled form.
Program loadPtx(const CompileRequest& request);

} // namespace kpad
