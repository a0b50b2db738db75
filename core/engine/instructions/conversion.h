#pragma once

#include "core/engine/lowering.h"

namespace kpad::engine {

/// An f32, or the low half of a half-precision register, as an f32; with `flush`, a subnormal as zero.
RegisterId toSingle(Lowering& lowering, RegisterId value, ptx::Type type, bool flush);

} // namespace kpad::engine
