#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace kpad::ptx {

/// How deeply brackets of any kind may nest.
constexpr int kMaxNesting = 200;

/// A number or a constant expression.
Literal parseConstant(TokenStream& tokens);
/// A plain whole number of at most `largest`.
std::uint64_t parseWhole(TokenStream& tokens, std::uint64_t largest);
Operand parseOperand(TokenStream& tokens);

} // namespace kpad::ptx
