#pragma once

#include "core/config/config.h"
#include "core/program/program.h"

#include <set>

namespace kpad {

/// The fields, such as "launch.0.grid", whose values are guesses.
using GuessedFields = std::set<std::string>;

/// Fills in what launch `index` lacks: arguments, the vars and buffers that they name, and a grid and block that
/// cover the data. What the set-up already has is kept and built on.
void guessLaunch(Config& config, std::size_t index, const Kernel& kernel, GuessedFields& guessed);

} // namespace kpad
