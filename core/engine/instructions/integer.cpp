#include "core/engine/lowering.h"

#include <limits>

namespace kpad::engine {
namespace {

using ptx::Type;
using enum Linearity;

__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

/// An integer of the same sign and twice the width.
template <class T>
using Twice = std::tuple_element_t<
    std::countr_zero(sizeof(T)) - 1,
    std::conditional_t<std::is_signed_v<T>, std::tuple<S32, S64, S128>, std::tuple<U32, U64, U128>>>;

/// Wide enough that C++ does not promote it to a signed int.
template <class T>
Lane<T> bits(T value) {
    return static_cast<Lane<T>>(value);
}

template <class T>
T highProduct(T a, T b) {
    return static_cast<T>(Twice<T>(a) * Twice<T>(b) >> (8 * sizeof(T)));
}

S32 saturated(S64 value) {
    return static_cast<S32>(std::clamp<S64>(value, INT32_MIN, INT32_MAX));
}

// Division by zero is unspecified; these are a GPU's answers. Up to 32 bits a double's quotient is exact enough, and
// unlike an integer division it has a vector instruction.
template <class T>
T quotient(T a, T b) {
    const bool negates = std::is_signed_v<T> && b == T(-1);
    const T divisor = b == 0 || negates ? 1 : b;
    const T plain = sizeof(T) < 8 ? static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor)) : a / divisor;
    return b == 0 ? T(-1) : negates ? T(0 - bits(a)) : plain;
}

template <class T>
T remainder(T a, T b) {
    return b == 0 ? T(-1) : T(bits(a) - bits(quotient(a, b)) * bits(b));
}

template <class T>
S64 product24(T a, T b) {
    const auto low24 = [](T value) { return S64{static_cast<T>(bits(value) << 8) >> 8}; };
    return low24(a) * low24(b);
}

/// Applies a rule to both halves of a packed pair of 16-bit integers.
template <class Half, class Rule>
U32 onHalves(Mode mode, U32 a, U32 b) {
    const auto half = [=](int shift) {
        return U32{static_cast<U16>(Rule()(mode, static_cast<Half>(a >> shift), static_cast<Half>(b >> shift)))}
               << shift;
    };
    return half(0) | half(16);
}

template <class Rule>
Forms pairwise(Rule /*rule*/) {
    return {{{Type::U16x2}, vectorRule([](Mode mode, U32 a, U32 b) { return onHalves<U16, Rule>(mode, a, b); })},
            {{Type::S16x2}, vectorRule([](Mode mode, U32 a, U32 b) { return onHalves<S16, Rule>(mode, a, b); })}};
}

template <class T>
struct CarriedSum {
    T sum;
    U32 carry;
};

/// A borrow is the carry of a + ~b + 1, inverted. The flag holds the carry itself, as the hardware's does.
template <class T>
CarriedSum<T> addWithCarry(T a, T b, U32 carry) {
    const T partial = a + b;
    const T sum = partial + carry;
    return {sum, partial < a || sum < partial ? 1U : 0U};
}

template <class T>
void emitCarried(Lowering& lowering, const Registers& operands, RegisterId result) {
    const RegisterId sum =
        lowering.apply(vectorRule([](T a, T b, U32 carry) { return addWithCarry(a, b, carry).sum; }), operands);
    if (lowering.has("cc"))
        lowering.apply(vectorRule([](T a, T b, U32 carry) { return addWithCarry(a, b, carry).carry; }), operands, {},
                       lowering.carry());
    lowering.move(result, sum);
}

void lowerCarried(Lowering& lowering) {
    const std::string& opcode = lowering.instruction().opcode;
    const Type type = lowering.type();
    const bool multiplies = opcode.starts_with("mad");
    const bool subtracts = opcode.starts_with("sub");
    lowering.expectOperands(multiplies ? 4 : 3);
    RegisterId a = lowering.source(1, type);
    RegisterId b = lowering.source(2, type);
    if (multiplies) {
        a = lowering.compute(std::string(lowering.has("hi") ? "mul.hi." : "mul.lo.").append(nameOf(type)), {a, b});
        b = lowering.source(3, type);
    } else if (subtracts) {
        b = lowering.compute(sizeOf(type) == 8 ? "not.b64" : "not.b32", {b});
    }
    const Registers operands{a, b, opcode.ends_with('c') ? lowering.carry() : lowering.constant(subtracts ? 1 : 0)};
    const RegisterId result = lowering.destination(0, type);
    sizeOf(type) == 8 ? emitCarried<U64>(lowering, operands, result) : emitCarried<U32>(lowering, operands, result);
}

/// The `index`th field of `width` bits, extended as T's sign says.
template <class T>
U32 field(T value, unsigned index, unsigned width) {
    return static_cast<U32>(static_cast<T>(bits(value) << (32 - width * (index + 1))) >> (32 - width));
}

/// The sum of the products of a's fields with b's bytes from `firstByte` on.
template <unsigned count, unsigned firstByte>
Forms dotProduct() {
    constexpr auto kRule = []<class A, class B>(A a, B b, U32 sum) {
        for (unsigned i = 0; i < count; ++i)
            sum += field(a, i, 32 / count) * field(b, firstByte + i, 8);
        return sum;
    };
    return {{{Type::U32, Type::U32}, vectorRule<Never, U32, U32>(kRule)},
            {{Type::U32, Type::S32}, vectorRule<Never, U32, S32>(kRule)},
            {{Type::S32, Type::U32}, vectorRule<Never, S32, U32>(kRule)},
            {{Type::S32, Type::S32}, vectorRule<Never, S32, S32>(kRule)}};
}

} // namespace

InstructionDefs integerInstructions() {
    constexpr InstructionFacts kSum{.derivation = Derivation::Sum, .takesAddress = true};
    constexpr InstructionFacts kProductSum{.derivation = Derivation::Sum};
    constexpr InstructionFacts kDifference{.derivation = Derivation::Difference};
    constexpr auto kShortIntegers = kOnly<Type::U16, Type::U32, Type::S16, Type::S32>;
    constexpr auto kInt = kOnly<Type::S32>;
    constexpr auto kLeast = []<class T>(Mode mode, T a, T b) {
        return mode.relu ? std::max<T>(std::min(a, b), 0) : std::min(a, b);
    };
    constexpr auto kGreatest = []<class T>(Mode mode, T a, T b) {
        return mode.relu ? std::max<T>(std::max(a, b), 0) : std::max(a, b);
    };
    const Forms carried = ofTypes(kLongIntegerTypes);
    return {
        {"add", "", "a + b, wrapping.",
         wrapping<Always>(kIntegerTypes, []<class T>(T a, T b) { return T(a + b); }) +
             pairwise([](Mode, auto a, auto b) { return a + b; }),
         lowerLaneRule, kSum},
        {"add.sat", "", "a + b, clamped to the type.",
         perLane(kInt, []<class T>(T a, T b) { return saturated(S64{a} + b); }), lowerLaneRule, kSum},
        {"sub", "", "a - b, wrapping.", wrapping<Always>(kIntegerTypes, []<class T>(T a, T b) { return T(a - b); }),
         lowerLaneRule, kDifference},
        {"sub.sat", "", "a - b, clamped to the type.",
         perLane(kInt, []<class T>(T a, T b) { return saturated(S64{a} - b); }), lowerLaneRule, kDifference},
        {"neg", "", "-a.", wrapping<Always>(kSignedTypes, []<class T>(T a) { return T(0 - a); })},
        {"abs", "", "The magnitude of a.",
         perLane(kSignedTypes, []<class T>(T a) { return a < 0 ? T(0 - bits(a)) : a; })},
        {"mul.lo", "", "The low half of a × b.",
         wrapping<Product>(kIntegerTypes, []<class T>(T a, T b) { return T(bits(a) * b); })},
        {"mul.hi", "", "The high half of a × b.",
         perLane(kIntegerTypes, []<class T>(T a, T b) { return highProduct(a, b); })},
        {"mul.wide", "", "The whole of a × b.",
         perLane<Widening>(kShortIntegers, []<class T>(T a, T b) { return Twice<T>(a) * b; })},
        {"mad.lo", "", "The low half of a × b, plus c.",
         wrapping<Product>(kIntegerTypes, []<class T>(T a, T b, T c) { return T(bits(a) * b + c); }), lowerLaneRule,
         kProductSum},
        {"mad.hi", "", "The high half of a × b, plus c.",
         laneByLane(kIntegerTypes, []<class T>(T a, T b, T c) { return T(bits(highProduct(a, b)) + bits(c)); }),
         lowerLaneRule, kProductSum},
        {"mad.hi.sat", "", "As mad.hi, clamped.",
         laneByLane(kInt, []<class T>(T a, T b, T c) { return saturated(S64{highProduct(a, b)} + c); }), lowerLaneRule,
         kProductSum},
        {"mad.wide", "", "The whole of a × b, plus c.",
         perLane<Widening>(kShortIntegers,
                           []<class T>(T a, T b, Twice<T> c) { return bits(Twice<T>(a) * b) + bits(c); }),
         lowerLaneRule, kProductSum},
        {"mul24.lo", "", "The low 32 bits of the product of 24-bit values.",
         perLane(k32BitIntegers, []<class T>(T a, T b) { return T(product24(a, b)); })},
        {"mul24.hi", "", "The high 32 bits of that 48-bit product.",
         laneByLane(k32BitIntegers, []<class T>(T a, T b) { return T(product24(a, b) >> 16); })},
        {"mad24.lo", "", "As mul24.lo, plus c.",
         laneByLane(k32BitIntegers, []<class T>(T a, T b, T c) { return T(product24(a, b) + c); })},
        {"mad24.hi", "", "As mul24.hi, plus c.",
         laneByLane(k32BitIntegers, []<class T>(T a, T b, T c) { return T((product24(a, b) >> 16) + c); })},
        {"mad24.hi.sat", "", "As mad24.hi, clamped.",
         laneByLane(kInt, []<class T>(T a, T b, T c) { return saturated((product24(a, b) >> 16) + c); })},
        {"sad", "", "|a - b| + c.",
         perLane(kIntegerTypes,
                 []<class T>(T a, T b, T c) { return T(bits(c) + (a < b ? bits(b) - bits(a) : bits(a) - bits(b))); })},
        {"div", "", "a / b, towards zero.", perLane(kIntegerTypes, []<class T>(T a, T b) { return quotient(a, b); })},
        {"rem", "", "The remainder of a / b.",
         perLane(kIntegerTypes, []<class T>(T a, T b) { return remainder(a, b); })},
        {"min", "", "The lesser of a and b.",
         perLane<Ordered>(kIntegerTypes, []<class T>(T a, T b) { return std::min(a, b); }) + pairwise(kLeast)},
        {"max", "", "The greater of a and b.",
         perLane<Ordered>(kIntegerTypes, []<class T>(T a, T b) { return std::max(a, b); }) + pairwise(kGreatest)},
        {"min.relu", "", "The lesser of a and b, and at least zero.",
         perLane(kInt, kLeast) + Forms{pairwise(kLeast)[1]}},
        {"max.relu", "", "The greatest of a, b and zero.", perLane(kInt, kGreatest) + Forms{pairwise(kGreatest)[1]}},
        {"add.cc", "", "a + b, and sets the carry.", carried, lowerCarried, kSum},
        {"addc", "cc", "a + b + the carry.", carried, lowerCarried},
        {"sub.cc", "", "a - b, and sets the borrow.", carried, lowerCarried, kDifference},
        {"subc", "cc", "a - b - the borrow.", carried, lowerCarried},
        {"mad.cc", "lo hi", "Half of a × b, plus c, and sets the carry.", carried, lowerCarried, kProductSum},
        {"madc", "lo hi cc", "Half of a × b, plus c and the carry.", carried, lowerCarried},
        {"dp4a", "", "The dot product of four bytes, plus c.", dotProduct<4, 0>()},
        {"dp2a.lo", "", "The dot product of two 16-bit values with b's low bytes, plus c.", dotProduct<2, 0>()},
        {"dp2a.hi", "", "The same with b's high bytes.", dotProduct<2, 2>()},
    };
}

} // namespace kpad::engine
