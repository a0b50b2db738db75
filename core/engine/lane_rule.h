#pragma once

#include "core/engine/op.h"

#include <tuple>

// Turns a scalar rule, written as a lambda without captures, into a LaneRule. The lambda may take a Mode first.

namespace kpad::engine {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;

/// What a register holds for a value of type T.
template <class T>
using Lane = std::conditional_t<sizeof(T) == 8, U64, U32>;

template <class T>
T fromLane(Lane<T> bits) {
    if constexpr (std::is_floating_point_v<T>)
        return std::bit_cast<T>(bits);
    else
        return static_cast<T>(bits);
}

template <class T>
Lane<T> toLane(T value) {
    if constexpr (std::is_floating_point_v<T>)
        return std::bit_cast<Lane<T>>(value);
    else if constexpr (std::is_same_v<T, bool>)
        return value ? kFullWarp : 0;
    else
        return static_cast<Lane<T>>(value); // NOLINT(bugprone-signed-char-misuse): narrow values are sign-extended.
}

template <class T>
constexpr ptx::Type typeOf() {
    using ptx::Type;
    if constexpr (std::is_same_v<T, bool>)
        return Type::Pred;
    else if constexpr (std::is_floating_point_v<T>)
        return sizeof(T) == 4 ? Type::F32 : Type::F64;
    else
        return static_cast<ptx::Type>(static_cast<int>(std::is_signed_v<T> ? Type::S8 : Type::U8) +
                                      std::countr_zero(sizeof(T)));
}

namespace detail {

/// `Call` has a static apply(Mode, A...).
template <class Call, class R, class... A>
struct Compiled {
    template <std::size_t... i>
    static Lane<R> apply(Mode mode, const auto& operand, std::index_sequence<i...> /*indices*/) {
        return toLane<R>(Call::apply(mode, fromLane<A>(static_cast<Lane<A>>(operand(i)))...));
    }

    static U64 scalar(Mode mode, const U64* operands) {
        return apply(mode, [operands](std::size_t i) { return operands[i]; }, std::index_sequence_for<A...>());
    }

    /// A linear rule is known everywhere once it is known at the origin and one step along each axis.
    static void affine(Mode mode, const Affine* const* operands, Register& target) {
        const Lane<R> base =
            apply(mode, [operands](std::size_t i) { return operands[i]->base; }, std::index_sequence_for<A...>());
        Affine result{base};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto stepped = [=](std::size_t i) { return operands[i]->base + operands[i]->steps[axis]; };
            result.steps[axis] = static_cast<Lane<R>>(apply(mode, stepped, std::index_sequence_for<A...>()) - base);
        }
        target.setAffine(result);
    }

    static void warp(Mode mode, Lane<R>* result, const Lane<A>*... operands) {
        // The result may be an operand, but only lane for lane.
#if defined(__clang__)
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            result[lane] = toLane<R>(Call::apply(mode, fromLane<A>(operands[lane])...));
    }

    template <std::size_t... i>
    static void warps(LaneCall call, std::index_sequence<i...> /*indices*/) {
        for (const unsigned index : BitsOf(call.warps))
            warp(call.mode, reinterpret_cast<Lane<R>*>(call.result) + std::size_t{index} * kWarpSize,
                 call.sources[i].template warp<Lane<A>>(index)...);
    }

    static void lanes(const LaneCall& call) { warps(call, std::index_sequence_for<A...>()); }

    template <Linearity linearity>
    static constexpr LaneRule vectorRule() {
        constexpr bool kWholeLanes =
            ((sizeof(A) >= 4 || std::is_same_v<A, bool>) && ...) && (sizeof(R) >= 4 || std::is_same_v<R, bool>);
        LaneRule rule{scalar, nullptr, kVariants<lanes>, sizeof...(A), typeOf<R>(), {typeOf<A>()...}, Linearity::Never};
        if constexpr (linearity != Linearity::Never && kWholeLanes) {
            rule.affine = affine;
            rule.linearity = linearity;
        }
        return rule;
    }

    template <Linearity linearity>
    static constexpr LaneRule kVectorRule = vectorRule<linearity>();
    static constexpr LaneRule kScalarRule{scalar,           nullptr,         {}, sizeof...(A), typeOf<R>(),
                                          {typeOf<A>()...}, Linearity::Never};
};

/// `T...` are the lambda's template arguments, if it has any.
template <class Lambda, class... T>
struct LambdaCall {
    template <class... A>
    static auto invoke(A... operands) {
        if constexpr (sizeof...(T) == 0)
            return Lambda()(operands...);
        else
            return Lambda().template operator()<T...>(operands...);
    }

    struct WithMode {
        static auto apply(Mode mode, auto... operands) { return invoke(mode, operands...); }
    };
    struct WithoutMode {
        static auto apply(Mode /*mode*/, auto... operands) { return invoke(operands...); }
    };

    template <class R, class... A>
    static Compiled<WithMode, R, A...> deduce(R (Lambda::*)(Mode, A...) const);
    template <class R, class First, class... A>
        requires(!std::is_same_v<First, Mode>)
    static Compiled<WithoutMode, R, First, A...> deduce(R (Lambda::*)(First, A...) const);

    static auto compiled() {
        if constexpr (sizeof...(T) == 0)
            return decltype(deduce(&Lambda::operator()))();
        else
            return decltype(deduce(&Lambda::template operator()<T...>))();
    }
};

template <class Lambda, class... T>
using CompiledLambda = decltype(LambdaCall<Lambda, T...>::compiled());

} // namespace detail

/// A rule whose loop over lanes is compiled for vector instructions.
template <Linearity linearity = Linearity::Never, class... T, class Lambda>
const LaneRule* vectorRule(Lambda /*rule*/) {
    return &detail::CompiledLambda<Lambda, T...>::template kVectorRule<linearity>;
}

/// A rule that is called lane by lane: for what is rare, or gains nothing from vector instructions.
template <class... T, class Lambda>
const LaneRule* scalarRule(Lambda /*rule*/) {
    return &detail::CompiledLambda<Lambda, T...>::kScalarRule;
}

/// The handler for an op that applies `rule`; with `roundsOnHost`, under the host's rounding mode for the op's.
Handler laneHandler(const LaneRule& rule, HostIsa isa, bool roundsOnHost);

} // namespace kpad::engine
