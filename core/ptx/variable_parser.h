#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace kpad::ptx {

/// Whether the next token starts a declaration by naming a state space.
bool atDeclaration(const TokenStream& tokens);

/// One entry of a parameter list.
Variable parseParameter(TokenStream& tokens);

/// A declaration of one or more variables, through its semicolon.
std::vector<Variable> parseDeclaration(TokenStream& tokens);

} // namespace kpad::ptx
