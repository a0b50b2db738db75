#pragma once

#include "core/config/config.h"
#include "core/config/field_report.h"
#include "core/expression/expression.h"

namespace kpad {

/// Evaluates the vars, each after those it uses. `step` is the loop's step, unless a var takes that name.
Variables evaluateVariables(const std::vector<NamedText>& vars, std::uint64_t step, FieldReport& report);

/// Gives a var a new expression from "NAME=EXPRESSION". Throws if there is no such var.
void overrideVariable(Config& config, std::string_view assignment);

} // namespace kpad
