#pragma once

#include "core/config/guess.h"

namespace kpad {

/// Puts into a freshly guessed launch what the source's host code says of it. The scalars always go in. The sizes go in
/// together with the buffers and the grid, and only if the run stays short and the buffers are sure to suit them.
void applyStatedLaunch(Config& config, LaunchConfig& launch, const Kernel& kernel, const std::string& field,
                       GuessedFields& guessed);

} // namespace kpad
