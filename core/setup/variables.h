#pragma once

#include "core/setup/expression.h"
#include "core/setup/field_report.h"
#include "core/setup/setup.h"

namespace kpad {

/// Evaluates the vars, each after those it uses. `step` is the loop's step, unless a var takes that name.
Variables evaluateVariables(const std::vector<NamedText>& vars, std::uint64_t step, FieldReport& report);

/// Gives a var a new expression from "NAME=EXPRESSION". Throws if there is no such var.
void overrideVariable(Setup& setup, std::string_view assignment);

} // namespace kpad
