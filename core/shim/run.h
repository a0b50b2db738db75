#pragma once

#include "core/shim/launch.h"

namespace kpad::shim {

/// The job that runs a launch on the engine, checks it and captures it. A fault is said, and left in the context.
/// `foreign` are the allocations that the kernel may not use.
void runLaunch(const Launch& launch, const std::vector<ArgumentBuffer>& buffers,
               const std::vector<std::uint64_t>& foreign);

} // namespace kpad::shim
