#pragma once

#include "core/inspect/assembly.h"

namespace kpad::inspect {

/// Whether a word is R4, UR4, P0, UP0 or B1. The constants RZ and PT are not registers here.
bool isSassRegister(std::string_view word);

/// Fills in the mnemonic, the guard and the registers from the statement's text. An operand that is wider than 32 bits
/// names only its first register, and counts here for each.
void describeSassOperands(Statement& statement);

} // namespace kpad::inspect
