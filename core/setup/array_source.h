#pragma once

#include "core/setup/plan.h"

#include <stop_token>

namespace kpad {

/// Makes the elements of an array. `into` must be zeroed, so that a buffer of zeros touches no memory.
void fillBuffer(const PlannedBuffer& buffer, std::span<std::byte> into, const std::stop_token& stop = {});

Verdict checkExpectation(const PlannedExpectation& expectation, const ArrayForm& form, std::span<const std::byte> got);

} // namespace kpad
