#pragma once

#include "core/data/number.h"

#include <cstddef>
#include <string_view>
#include <vector>

namespace kpad::expression {

/// Applies an operation to `count` values at once. The result replaces the first operand.
using Apply = void (*)(std::uint64_t* a, const std::uint64_t* b, const std::uint64_t* c, std::size_t count);

/// One step of a stack machine whose slots each hold a batch of values.
struct Step {
    enum class Kind : std::uint8_t {
        Constant, ///< Sets the slot to `value`.
        Index,
        Random, ///< Sets the slot to random bits from stream `value`.
        Load,   ///< Replaces the slot's indices with the elements of array number `value`.
        Operate,
        RefuseZero,  ///< The slot is a divisor of integers.
        BeginBranch, ///< Until EndBranch, only elements whose slot equals `value` count as evaluated.
        EndBranch,
    };
    Kind kind;
    std::size_t slot = 0;
    std::uint64_t value = 0;
    Apply apply = nullptr;
};

/// An operator or a function, with one implementation for each kind of number that its operands are promoted to.
struct Operation {
    enum class Result : std::uint8_t { Promoted, Integer, Real };

    std::string_view name;
    std::size_t arity;
    Apply forSigned; ///< Null if integers are first converted to doubles.
    Apply forUnsigned;
    Apply forReal; ///< Null if it takes only integers.
    Result result = Result::Promoted;
    int precedence = 0; ///< Of a binary operator.
    bool divides = false;
    bool isRandom = false; ///< Takes random bits as a last, hidden operand.
};

/// Null if there is none. Unary operators are named "unary -" and so on.
const Operation* findOperation(std::string_view name);
std::vector<std::string> functionNames();

Apply conversionToReal(Number::Kind from);
/// Turns a value into 1 or 0.
Apply truthTest(Number::Kind of);
/// a ? b : c
Apply selection();

} // namespace kpad::expression
