#include "core/data/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace kpad {
namespace {

constexpr int kDoubleFractionBits = 52;
constexpr int kDoubleBias = 1023;

double powerOfTwo(int exponent) {
    return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + kDoubleBias) << kDoubleFractionBits);
}

bool roundsAwayFromZero(Rounding rounding, bool negative, bool odd, std::uint64_t dropped, std::uint64_t half) {
    switch (rounding) {
    case Rounding::Nearest: return dropped > half || (dropped == half && odd);
    case Rounding::NearestAway: return dropped >= half;
    case Rounding::Down: return negative && dropped != 0;
    case Rounding::Up: return !negative && dropped != 0;
    default: return false;
    }
}

} // namespace

double FloatFormat::decode(std::uint32_t bits) const {
    const std::uint32_t magnitude = bits & nan();
    const double sign = (bits & signBit()) != 0 ? -1 : 1;
    if (magnitude > largest())
        return hasInfinity && magnitude == largest() + 1 ? sign * HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    const int bias = (1 << (exponentBits - 1)) - 1;
    const auto exponent = static_cast<int>(magnitude >> fractionBits);
    const std::uint32_t one = 1U << fractionBits;
    const std::uint32_t significand = (magnitude & (one - 1)) | (exponent != 0 ? one : 0);
    return sign * significand * powerOfTwo(std::max(exponent, 1) - bias - fractionBits);
}

std::uint32_t FloatFormat::encode(double value, Rounding rounding, bool saturate) const {
    if (std::isnan(value))
        return nan();
    const bool negative = std::signbit(value);
    const std::uint32_t sign = negative ? signBit() : 0;
    if (std::isinf(value))
        return sign | (saturate ? largest() : largest() + 1);

    const auto bits = std::bit_cast<std::uint64_t>(std::fabs(value));
    const auto doubleExponent = static_cast<int>(bits >> kDoubleFractionBits);
    constexpr std::uint64_t kOne = 1ULL << kDoubleFractionBits;
    const std::uint64_t significand = (bits & (kOne - 1)) | (doubleExponent != 0 ? kOne : 0);
    const int exponent = doubleExponent - kDoubleBias + (1 << (exponentBits - 1)) - 1;

    // A subnormal result drops more bits. Its leading one, or a carry, then lands in the exponent field by itself.
    const int shift = std::min(kDoubleFractionBits - fractionBits + std::max(1 - exponent, 0), 63);
    std::uint64_t result =
        (static_cast<std::uint64_t>(std::max(exponent - 1, 0)) << fractionBits) + (significand >> shift);
    const std::uint64_t half = 1ULL << (shift - 1);
    if (roundsAwayFromZero(rounding, negative, (result & 1) != 0, significand & (2 * half - 1), half))
        ++result;
    if (result <= largest())
        return sign | static_cast<std::uint32_t>(result);
    const bool overflows = !saturate && roundsAwayFromZero(rounding, negative, true, 1, 1);
    return sign | (overflows ? largest() + 1 : largest());
}

} // namespace kpad
