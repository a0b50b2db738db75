#pragma once

#include "core/engine/op.h"

namespace kpad::engine {

/// The most elements that one load or store moves for each lane.
constexpr std::size_t kMaxVectorWidth = 8;

/// Loads consecutive elements of `type` into the op's results. Its source is the address.
HandlerVariants loadHandler(ptx::Type type);
/// Stores the op's sources after the first, which is the address.
HandlerVariants storeHandler(ptx::Type type);
/// Replaces a word with op.rule(old, sources after the address...), atomically, and gives the old one as its result.
HandlerVariants atomicHandler(ptx::Type type);

} // namespace kpad::engine
