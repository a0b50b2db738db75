#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace kpad::ptx {

/// Reads the grammar of PTX and accepts any opcode. Throws SyntaxError.
Module parse(std::string_view text);

} // namespace kpad::ptx
