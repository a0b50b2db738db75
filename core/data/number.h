#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace kpad {

/// A 64-bit integer of either sign, or a double.
struct Number {
    enum class Kind : std::uint8_t { Signed, Unsigned, Real }; ///< In the order of C's promotions.

    Kind kind = Kind::Signed;
    std::uint64_t bits = 0;

    static Number ofSigned(std::int64_t value) { return {Kind::Signed, static_cast<std::uint64_t>(value)}; }
    static Number ofUnsigned(std::uint64_t value) { return {Kind::Unsigned, value}; }
    static Number ofReal(double value) { return {Kind::Real, std::bit_cast<std::uint64_t>(value)}; }

    double real() const {
        switch (kind) {
        case Kind::Signed: return static_cast<double>(static_cast<std::int64_t>(bits));
        case Kind::Unsigned: return static_cast<double>(bits);
        default: return std::bit_cast<double>(bits);
        }
    }
    /// The bits of a C cast to a 64-bit integer. Where C leaves that undefined, NaN is 0 and the rest saturate.
    std::uint64_t truncated() const;
    bool isWhole() const;
    /// Text that reads back as the same value and kind of number.
    std::string text() const;

    bool operator==(const Number&) const = default;
};

} // namespace kpad
