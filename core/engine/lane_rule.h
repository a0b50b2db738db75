#pragma once

#include "core/engine/linearity.h"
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

/// Keeps the compiler from reading neighbouring words as one vector. They were just written singly, and the host
/// would stall.
inline U64 oneWord(U64 word) {
    asm("" : "+r"(word));
    return word;
}

/// `Call` has a static apply(Mode, A...).
template <class Call, class R, class... A>
struct Compiled {
    using First = std::tuple_element_t<0, std::tuple<A...>>;
    using Sources = std::array<const Register*, sizeof...(A)>;
    static constexpr auto kIndices = std::index_sequence_for<A...>();

    template <std::size_t... i>
    static Lane<R> apply(Mode mode, const auto& operand, std::index_sequence<i...> /*indices*/) {
        return toLane<R>(Call::apply(mode, fromLane<A>(static_cast<Lane<A>>(operand(i)))...));
    }

    static U64 scalar(Mode mode, const U64* operands) {
        return apply(mode, [operands](std::size_t i) { return operands[i]; }, kIndices);
    }

    static Lane<R> atOrigin(Mode mode, const Sources& sources) {
        return apply(mode, [&](std::size_t i) { return sources[i]->value.base; }, kIndices);
    }

    /// A linear rule is known everywhere once it is known at the origin and one step along each axis.
    static void applyLinearly(Mode mode, const Sources& sources, Register& target) {
        const Lane<R> base = atOrigin(mode, sources);
        const auto step = [&](std::size_t axis) -> Lane<R> {
            const auto stepped = [&](std::size_t i) {
                return sources[i]->value.base + oneWord(sources[i]->value.steps[axis]);
            };
            return apply(mode, stepped, kIndices) - base;
        };
        target.setAffine({base, {step(0), step(1), step(2)}});
    }

    template <Linearity linearity>
    static bool compareAffine(Mode mode, const Sources& sources, Register& target, const BlockShape& shape) {
        ExactAffine a;
        ExactAffine b;
        if (!asExact<First>(*sources[0], shape, a) || !asExact<First>(*sources[1], shape, b))
            return false;
        const ExactAffine difference = a - b;
        const auto [least, greatest] = sources[1]->isUniform()
                                           ? Extremes{a.extremes.least - b.base, a.extremes.greatest - b.base}
                                           : difference.range(shape);
        const bool isDecided = greatest < 0 || least >= (linearity == Linearity::Equal ? 1 : 0) || least == greatest;
        if constexpr (linearity == Linearity::Ordered) {
            if (isDecided)
                applyLinearly(mode, sources, target);
            return isDecided;
        } else {
            if (isDecided)
                target.setUniform(atOrigin(mode, sources));
            else if (!difference.isFlat(shape))
                return false;
            else if (linearity == Linearity::Less)
                target.setSpan(atOrigin(mode, sources), lanesBeforeSignChange(difference));
            else
                target.setSpan(apply(mode, [](std::size_t) { return 0; }, kIndices), laneOfZero(difference));
            return true;
        }
    }

    /// False if the result has to be worked out lane by lane.
    template <Linearity linearity>
    static bool applyToAffine(Mode mode, const Sources& sources, Register& target, const BlockShape& shape) {
        using enum Linearity;
        if constexpr (linearity == Ordered || linearity == Less || linearity == Equal) {
            return compareAffine<linearity>(mode, sources, target, shape);
        } else {
            const Register& a = *sources[0];
            const Register& b = *sources[std::min<std::size_t>(1, sizeof...(A) - 1)];
            if ((linearity == LastUniform && !sources.back()->isUniform()) ||
                ((linearity == Product || linearity == Widening) && sizeof...(A) > 1 && !a.isUniform() &&
                 !b.isUniform()))
                return false;
            if constexpr (ExactAffine exact; linearity == Widening)
                if (!asExact<First>(a.isUniform() ? b : a, shape, exact))
                    return false;
            applyLinearly(mode, sources, target);
            return true;
        }
    }

    template <Linearity linearity>
    [[gnu::flatten]] static void applyCompactly(RunningLanes& running, const Op& op) {
        Sources sources;
        unsigned tags = Register::Uniform;
        for (std::size_t i = 0; i < sources.size(); ++i) {
            sources[i] = &running.reg(op.operands[i]);
            tags |= sources[i]->tag;
        }
        Register& target = running.reg(op.result);
        if (tags == Register::Uniform && running.mayOverwrite(target)) {
            target.setUniform(atOrigin(op.mode, sources));
            return;
        }
        if constexpr (linearity != Linearity::Never)
            if (tags == Register::Linear && running.mayOverwrite(target) &&
                applyToAffine<linearity>(op.mode, sources, target, running.shape()))
                return;
        op.spread(running, op);
    }

    static void halfWarp(Mode mode, Lane<R>* result, const Lane<A>*... operands) {
        // The result may be an operand, but only lane for lane.
        KPAD_INDEPENDENT_ITERATIONS
        for (unsigned lane = 0; lane < kHalfWarp; ++lane)
            result[lane] = toLane<R>(Call::apply(mode, fromLane<A>(operands[lane])...));
    }

    template <std::size_t... i>
    static void warps(const LaneCall& call, std::index_sequence<i...> /*indices*/) {
        const Mode mode = call.mode;
        const unsigned first = *BitsOf(call.warps);
        const std::array<S64, sizeof...(A)> warpStrides{call.sources[i]->warpStride...};
        const std::array<S64, sizeof...(A)> halfStrides{call.sources[i]->halfStride...};
        std::array<const std::byte*, sizeof...(A)> from{call.sources[i]->template warp<std::byte>(first)...};
        auto* to = reinterpret_cast<Lane<R>*>(call.result) + std::size_t{first} * kWarpSize;
        for (U32 left = call.warps >> first;; to += kWarpSize) {
            if ((left & 1) != 0) {
                halfWarp(mode, to, reinterpret_cast<const Lane<A>*>(from[i])...);
                halfWarp(mode, to + kHalfWarp, reinterpret_cast<const Lane<A>*>(from[i] + halfStrides[i])...);
            }
            left >>= 1;
            if (left == 0)
                return;
            ((from[i] += warpStrides[i]), ...);
        }
    }

    static void lanes(const LaneCall& call) { warps(call, kIndices); }

    static constexpr bool kHasWholeLanes =
        ((sizeof(A) >= 4 || std::is_same_v<A, bool>) && ...) && (sizeof(R) >= 4 || std::is_same_v<R, bool>);

    template <Linearity linearity>
    static constexpr LaneRule kVectorRule{
        scalar,           applyCompactly<kHasWholeLanes ? linearity : Linearity::Never>,
        kVariants<lanes>, sizeof...(A),
        typeOf<R>(),      {typeOf<A>()...}};
    static constexpr LaneRule kScalarRule{
        scalar, applyCompactly<Linearity::Never>, {}, sizeof...(A), typeOf<R>(), {typeOf<A>()...}};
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

/// An op's `spread`.
RuleHandler spreadHandler(const LaneRule& rule, HostIsa isa);
/// The `spread` of a mad.wide that lends its result.
RuleHandler scalingHandler(const LaneRule& rule, HostIsa isa);

/// The handlers of an op that applies its rule; the second does so under the host's rounding mode for the op's.
void applyRule(Block& block, const Op& op);
void applyRuleRounded(Block& block, const Op& op);

} // namespace kpad::engine
