#include "core/engine/lowering.h"

namespace kpad::engine {
namespace {

using ptx::Type;
using enum Linearity;

template <class T>
constexpr U32 kWidth = 8 * sizeof(T);

/// The lowest `count` bits, for any count.
template <class T>
T lowBits(U32 count) {
    return count < kWidth<T> ? T((T{1} << count) - 1) : T(~T{0});
}

template <class T>
T extractField(T a, U32 position, U32 length) {
    using Bits = std::make_unsigned_t<T>;
    position = kWidth<T> == 32 ? position & 0xff : position;
    length = kWidth<T> == 32 ? length & 0xff : length;
    const U32 present = position < kWidth<T> ? std::min(length, kWidth<T> - position) : 0;
    const Bits value = Bits(a) >> std::min(position, kWidth<T> - 1) & lowBits<Bits>(present);
    const auto signBit = static_cast<U32>(std::min<U64>(U64{position} + length - 1, kWidth<T> - 1));
    const bool negative = std::is_signed_v<T> && length != 0 && (Bits(a) >> signBit & 1) != 0;
    return T(negative ? value | ~lowBits<Bits>(present) : value);
}

template <class T>
T insertField(T a, T b, U32 position, U32 length) {
    position = kWidth<T> == 32 ? position & 0xff : position;
    length = kWidth<T> == 32 ? length & 0xff : length;
    const U32 shift = std::min(position, kWidth<T> - 1);
    const T mask = position < kWidth<T> ? T(lowBits<T>(length) << shift) : 0;
    return (b & ~mask) | (a << shift & mask);
}

template <class T>
T reversed(T a) {
    for (U32 width = kWidth<T> / 2; width > 0; width /= 2) {
        const T mask = T(~T{0}) / ((T{1} << width) + 1);
        a = (a >> width & mask) | (a & mask) << width;
    }
    return a;
}

/// The highest bit that differs from the sign, or all ones.
template <class T>
U32 highestBit(T a) {
    using Bits = std::make_unsigned_t<T>;
    return static_cast<U32>(std::bit_width(Bits(std::cmp_less(a, 0) ? ~a : a))) - 1;
}

U32 findNthSet(U32 mask, U32 base, S32 offset) {
    if (offset == 0)
        return base < 32 && (mask >> base & 1) != 0 ? base : ~0U;
    S64 left = std::abs(S64{offset});
    for (U32 at = base; at < 32; at += offset > 0 ? 1 : ~0U)
        if ((mask >> at & 1) != 0 && --left == 0)
            return at;
    return ~0U;
}

/// Each nibble of `selectors` picks a byte of b:a; its top bit spreads that byte's sign.
U32 permute(U32 a, U32 b, U32 selectors) {
    U32 result = 0;
    for (unsigned i = 0; i < 4; ++i) {
        const U32 selector = selectors >> (4 * i);
        const U32 byte = ((selector & 4) != 0 ? b : a) >> (8 * (selector & 3)) & 0xff;
        result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
    }
    return result;
}

/// A mode of prmt is four selectors, of which c's low bits pick one.
template <U64 selectorTable>
Forms permutation() {
    return laneByLane(kOnly<Type::B32>, []<class T>(T a, T b, T c) {
        return permute(a, b, static_cast<U16>(selectorTable >> (16 * (c & 3))));
    });
}

U32 lookUp(Mode mode, U32 a, U32 b, U32 c) {
    const auto entry = [&](unsigned index) { return 0 - (mode.variant >> index & 1); };
    const auto pick = [](U32 selector, U32 set, U32 clear) { return (selector & set) | (~selector & clear); };
    return pick(a, pick(b, pick(c, entry(7), entry(6)), pick(c, entry(5), entry(4))),
                pick(b, pick(c, entry(3), entry(2)), pick(c, entry(1), entry(0))));
}

void lowerLookUp(Lowering& lowering) {
    const bool hasPredicate = lowering.has("or") || lowering.has("and");
    lowering.expectOperands(hasPredicate ? 6 : 5);
    const Registers sources{lowering.source(1, Type::B32), lowering.source(2, Type::B32),
                            lowering.source(3, Type::B32)};
    const Registers results = lowering.destinations(0, Type::B32);
    lowering.apply(vectorRule([](Mode mode, U32 a, U32 b, U32 c) { return lookUp(mode, a, b, c); }), sources,
                   {.variant = static_cast<U32>(lowering.immediate(4))}, results[0]);
    if (hasPredicate && results.size() == 2) {
        const RegisterId nonZero = lowering.apply(vectorRule([](U32 d) { return d != 0; }), {results[0]});
        lowering.compute(lowering.has("or") ? "or.pred" : "and.pred", {nonZero, lowering.source(5, Type::Pred)},
                         results[1]);
    }
}

/// Predicates are all zeros or all ones, so the 32-bit rule serves them.
template <Linearity linearity = Never, class Lambda>
Forms logic(Lambda rule) {
    return perLane<linearity>(kBitTypes, rule) + Forms{{{Type::Pred}, vectorRule<linearity, U32>(rule)}};
}

void lowerLogic(Lowering& lowering) {
    const LaneRule& rule = lowering.rule();
    lowering.expectOperands(rule.arity + 1);
    Registers sources;
    for (std::size_t i = 1; i <= rule.arity; ++i)
        sources.push_back(lowering.source(i, lowering.type()));
    lowering.apply(&rule, sources, {}, lowering.destination(0, lowering.type()));
}

template <bool left, bool clamps>
Forms funnelShift() {
    return perLane(kOnly<Type::B32>, []<class T>(T low, T high, T count) {
        const U32 shift = clamps ? std::min(count, 32U) : count & 31;
        const U64 both = U64{high} << 32 | low;
        return static_cast<U32>(left ? both << shift >> 32 : both >> shift);
    });
}

template <bool clamps>
Forms bitMask() {
    return laneByLane(kOnly<Type::B32>, []<class T>(T start, T width) {
        const U32 first = clamps ? std::min(start, 32U) : start & 31;
        return static_cast<U32>(U64{lowBits<U32>(clamps ? width : width & 31)} << first);
    });
}

template <bool clamps>
Forms extension() {
    return laneByLane(k32BitIntegers, []<class T>(T a, U32 count) {
        return extractField(a, 0, clamps ? std::min(count, 32U) : count & 31);
    });
}

} // namespace

InstructionDefs bitInstructions() {
    constexpr InstructionFacts kAnd{.derivation = Derivation::And};
    constexpr InstructionFacts kOr{.derivation = Derivation::Or};
    constexpr InstructionFacts kSpecial{.pipe = Pipe::Special};
    // Setting a bit field keeps the rest of a word that may never have been set.
    constexpr InstructionFacts kInsertion{.derivation = Derivation::None};
    constexpr auto kShiftRight = []<class T>(T a, U32 count) {
        const T shifted = T(a >> std::min(count, kWidth<T> - 1));
        return count < kWidth<T> || std::is_signed_v<T> ? shifted : T(0);
    };
    return {
        {"and", "", "The bits set in both.", logic([]<class T>(T a, T b) { return T(a & b); }), lowerLogic, kAnd},
        {"or", "", "The bits set in either.", logic([]<class T>(T a, T b) { return T(a | b); }), lowerLogic, kOr},
        {"xor", "", "The bits that differ.", logic([]<class T>(T a, T b) { return T(a ^ b); }), lowerLogic},
        {"not", "", "Flips every bit.", logic<Always>([]<class T>(T a) { return T(~a); }), lowerLogic},
        {"cnot", "", "1 if a is zero, and otherwise 0.", laneByLane(kBitTypes, []<class T>(T a) { return T(a == 0); })},
        {"lop3", "or and", "Any function of three bits, given as a truth table.", ofTypes(kOnly<Type::B32>),
         lowerLookUp},
        {"shl", "", "Shifts left; a count past the width gives zero.",
         perLane<LastUniform>(
             kBitTypes,
             []<class T>(T a, U32 count) { return count < kWidth<T> ? T(a << (count & (kWidth<T> - 1))) : T(0); })},
        {"shr", "", "Shifts right, filling with the sign if the type has one.",
         perLane(kBitTypes, kShiftRight) + perLane(kIntegerTypes, kShiftRight)},
        {"shf.l.wrap", "", "Shifts the 64 bits b:a left by c modulo 32, and gives the high word.",
         funnelShift<true, false>()},
        {"shf.l.clamp", "", "The same, by at most 32.", funnelShift<true, true>()},
        {"shf.r.wrap", "", "Shifts b:a right by c modulo 32, and gives the low word.", funnelShift<false, false>()},
        {"shf.r.clamp", "", "The same, by at most 32.", funnelShift<false, true>()},
        {"popc", "", "Counts the bits set.", perLane(kWordTypes, []<class T>(T a) { return U32(std::popcount(a)); }),
         lowerLaneRule, kSpecial},
        {"clz", "", "Counts the leading zeros.",
         perLane(kWordTypes, []<class T>(T a) { return U32(std::countl_zero(a)); }), lowerLaneRule, kSpecial},
        {"brev", "", "Reverses the bits.", perLane(kWordTypes, []<class T>(T a) { return reversed(a); }), lowerLaneRule,
         kSpecial},
        {"bfind", "", "The place of the highest bit that differs from the sign.",
         laneByLane(kLongIntegerTypes, []<class T>(T a) { return highestBit(a); }), lowerLaneRule, kSpecial},
        {"bfind.shiftamt", "", "The shift that brings that bit to the top.",
         laneByLane(kLongIntegerTypes,
                    []<class T>(T a) { return highestBit(a) == ~0U ? ~0U : kWidth<T> - 1 - highestBit(a); }),
         lowerLaneRule, kSpecial},
        {"fns", "", "The place of the nth set bit from a base.",
         laneByLane(kOnly<Type::B32>, []<class T>(T mask, T base, S32 n) { return findNthSet(mask, base, n); })},
        {"bfe", "", "Extracts a field of bits.",
         perLane(kLongIntegerTypes, []<class T>(T a, U32 at, U32 length) { return extractField(a, at, length); })},
        {"bfi", "", "Inserts a field of a into b.",
         perLane(kWordTypes, []<class T>(T a, T b, U32 at, U32 length) { return insertField(a, b, at, length); }),
         lowerLaneRule, kInsertion},
        {"bmsk.wrap", "", "A run of set bits, with its start and width modulo 32.", bitMask<false>()},
        {"bmsk.clamp", "", "The same, with both at most 32.", bitMask<true>()},
        {"szext.wrap", "", "Extends the low b bits, with b modulo 32.", extension<false>()},
        {"szext.clamp", "", "The same, with b at most 32.", extension<true>()},
        {"prmt", "", "Picks four of the eight bytes of b:a.",
         perLane(kOnly<Type::B32>, []<class T>(T a, T b, T c) { return permute(a, b, c); })},
        {"prmt.f4e", "", "Four bytes forward from a start.", permutation<0x6543'5432'4321'3210>()},
        {"prmt.b4e", "", "Four bytes backward from a start.", permutation<0x0123'7012'6701'5670>()},
        {"prmt.rc8", "", "One byte, four times.", permutation<0x3333'2222'1111'0000>()},
        {"prmt.ecl", "", "The bytes, clamped on the left.", permutation<0x3333'3222'3211'3210>()},
        {"prmt.ecr", "", "The bytes, clamped on the right.", permutation<0x3210'2210'1110'0000>()},
        {"prmt.rc16", "", "One half, twice.", permutation<0x3232'1010'3232'1010>()},
    };
}

} // namespace kpad::engine
