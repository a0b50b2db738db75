#pragma once

#include "core/data/array.h"
#include "core/expression/steps.h"

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

namespace kpad {

using Variables = std::map<std::string, Number, std::less<>>;

/// What an expression may index. While it is only being checked, the views may be empty.
using Arrays = std::map<std::string, ArrayView, std::less<>>;

constexpr int kMaxExpressionDepth = 1000;

/// An expression with C's operators, compiled so that it can be evaluated for many elements at a time.
class Expression {
public:
    enum class Scope : std::uint8_t {
        Single,
        PerElement, ///< May use the flat index i and the random functions.
    };

    /// Throws an error that says what is wrong with the text.
    Expression(std::string_view text, const Variables& variables, Scope scope, Arrays arrays = {});

    Number::Kind kind() const { return m_kind; }
    /// Whether a number in it has a suffix such as f or u, which marks the text as C++.
    bool usesSuffix() const { return m_usesSuffix; }

    using Consumer = std::function<void(std::uint64_t start, std::span<const std::uint64_t> values)>;
    /// Hands over the values for i from 0 to `count`, in batches, as Number::bits. Throws on a division by zero.
    void evaluate(std::uint64_t count, std::uint64_t seed, const Consumer& consume) const;
    Number value() const;

private:
    friend class ExpressionParser;

    std::vector<expression::Step> m_steps;
    std::size_t m_slots = 0;
    Number::Kind m_kind = Number::Kind::Signed;
    Scope m_scope;
    Arrays m_arrays;
    bool m_usesSuffix = false;
};

Number evaluate(std::string_view text, const Variables& variables);
/// Throws unless the value is a whole number from `least` to `most`.
std::uint64_t evaluateCount(std::string_view text, const Variables& variables, std::uint64_t least, std::uint64_t most);

/// The names in an expression, other than those of functions.
std::set<std::string> namesIn(std::string_view text);

} // namespace kpad
