#pragma once

#include "core/config/guess.h"

namespace kpad {

/// Gives a set-up with no launch one for the program's first kernel, and guesses what each launch lacks.
void guessConfig(Config& config, const Program& program, GuessedFields& guessed);

/// Brings a set-up into line with an edited source, and loses nothing: a renamed kernel or parameter keeps its
/// settings, the value of a parameter that has gone waits in unused_args, and a new one is guessed.
/// `previous` is the program that the set-up last suited, if known. Returns a sentence for each change.
std::vector<std::string> followSignatures(Config& config, const Program* previous, const Program& program,
                                          GuessedFields& guessed);

} // namespace kpad
