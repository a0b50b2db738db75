#pragma once

#include "core/config/plan.h"

#include <stop_token>

namespace kpad {

/// Makes the elements of an array. `into` must be zeroed, so that a buffer of zeros touches no memory.
void fillBuffer(const PlannedBuffer& buffer, std::span<std::byte> into, const std::stop_token& stop = {});

/// Offers a buffer to expectations: by its name as it was before the run, and as NAME_after.
void addArrays(Arrays& arrays, const PlannedBuffer& buffer, std::span<const std::byte> before,
               std::span<const std::byte> after);

/// Sets kMismatch in `marks`, which has a byte for each element.
Verdict checkExpectation(const PlannedExpectation& expectation, const ArrayForm& form, std::span<const std::byte> got,
                         const Arrays& arrays, std::span<std::byte> marks);

} // namespace kpad
