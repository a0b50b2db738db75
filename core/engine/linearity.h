#pragma once

#include "core/engine/register.h"

#include <utility>

namespace kpad::engine {

/// When a rule takes affine operands to a result that a few numbers describe.
enum class Linearity : std::uint8_t {
    Never,
    Always,
    Product,     ///< If one of the first two operands is uniform.
    LastUniform, ///< If the last operand is uniform.
    Widening,    ///< As for a product, and if no 32-bit operand wraps within the block.
    Ordered,     ///< If a < b in every lane or in none.
    Less,        ///< A predicate that depends on a < b alone.
    Equal,       ///< A predicate that depends on a == b alone.
};

struct Extremes {
    std::int64_t least = 0;
    std::int64_t greatest = 0;
};

/// An affine register as the exact integers that its lanes hold.
struct ExactAffine {
    std::int64_t base = 0;
    std::array<std::int64_t, 3> steps{};
    Extremes extremes; ///< Set by asExact.

    /// The least and greatest value in the block.
    Extremes range(const BlockShape& shape) const {
        Extremes result{base, base};
        const auto extend = [&](std::size_t axis) {
            (steps[axis] < 0 ? result.least : result.greatest) += steps[axis] * shape.lastIndex[axis];
        };
        extend(0);
        if ((steps[1] | steps[2]) != 0) {
            extend(1);
            extend(2);
        }
        return result;
    }

    /// Whether it is base + steps[0] × the lane's flat index.
    bool isFlat(const BlockShape& shape) const {
        if (shape.size[0] == shape.threads)
            return true;
        return (shape.size[1] == 1 || steps[1] == steps[0] * shape.size[0]) &&
               (shape.size[2] == 1 || steps[2] == steps[0] * shape.size[0] * shape.size[1]);
    }

    ExactAffine operator-(const ExactAffine& other) const {
        return {base - other.base, {steps[0] - other.steps[0], steps[1] - other.steps[1], steps[2] - other.steps[2]}};
    }
};

/// False if the value wraps around T somewhere in the block.
template <class T>
bool asExact(const Register& reg, const BlockShape& shape, ExactAffine& exact) {
    using Signed = std::make_signed_t<T>;
    const Affine& value = reg.value;
    exact.base = static_cast<std::int64_t>(static_cast<T>(value.base));
    exact.steps = {};
    exact.extremes = {exact.base, exact.base};
    // Leaves room for any sum that range() can form.
    const auto isSmall = [](std::int64_t number, int bits) {
        return sizeof(T) < 8 || number >> bits == 0 || number >> bits == -1;
    };
    if (!isSmall(exact.base, 60))
        return false;
    if (!reg.isUniform()) {
        exact.steps = {static_cast<Signed>(value.steps[0]), static_cast<Signed>(value.steps[1]),
                       static_cast<Signed>(value.steps[2])};
        if (!isSmall(exact.steps[0], 46) || !isSmall(exact.steps[1], 46) || !isSmall(exact.steps[2], 46))
            return false;
        exact.extremes = exact.range(shape);
    }
    return std::in_range<T>(exact.extremes.least) && std::in_range<T>(exact.extremes.greatest);
}

/// The lanes, from the first on, in which a flat value that changes sign is on the same side of zero as in the first.
inline LaneRange lanesBeforeSignChange(const ExactAffine& value) {
    const std::int64_t distance = value.base < 0 ? -value.base - 1 : value.base;
    const std::int64_t step = std::abs(value.steps[0]);
    return {0, static_cast<unsigned>(step == 1 ? distance : distance / step) + 1};
}

/// The lane, if any, in which a flat value that reaches or crosses zero is zero.
inline LaneRange laneOfZero(const ExactAffine& value) {
    const std::int64_t lane = value.steps[0] == 1 ? -value.base : -value.base / value.steps[0];
    const auto first = static_cast<unsigned>(lane);
    return {first, value.base + lane * value.steps[0] == 0 ? first + 1 : first};
}

} // namespace kpad::engine
