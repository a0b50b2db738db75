#include "core/engine/lane_rule.h"

#include "core/engine/block.h"

#include <cfenv>

namespace kpad::engine {
namespace {

/// An affine register as the exact integers that its lanes hold.
struct Exact {
    S64 base = 0;
    std::array<S64, 3> steps{};

    /// The least and greatest value in the block.
    std::pair<S64, S64> range(const BlockShape& shape) const {
        std::pair<S64, S64> result{base, base};
        for (std::size_t axis = 0; axis < 3; ++axis)
            (steps[axis] < 0 ? result.first : result.second) += steps[axis] * (shape.size[axis] - 1);
        return result;
    }
};

/// False if the value wraps around its type somewhere in the block.
bool asExact(const Register& reg, ptx::Type type, const BlockShape& shape, Exact& exact) {
    const bool isSigned = ptx::isSigned(type);
    exact.base = reg.isWide || !isSigned ? static_cast<S64>(reg.value.base) : static_cast<S32>(reg.value.base);
    exact.steps = {reg.signedStep(0), reg.signedStep(1), reg.signedStep(2)};
    if (reg.isWide) { // Leaves room for any sum that range() can form.
        const auto isSmall = [](S64 value, int bits) { return value >> bits == 0 || value >> bits == -1; };
        return isSmall(exact.base, 60) &&
               std::ranges::all_of(exact.steps, [&](S64 step) { return isSmall(step, 46); }) &&
               (isSigned || exact.range(shape).first >= 0);
    }
    const auto [least, greatest] = exact.range(shape);
    return isSigned ? least >= INT32_MIN && greatest <= INT32_MAX : least >= 0 && greatest <= UINT32_MAX;
}

template <std::size_t arity>
bool isLinearHere(const LaneRule& rule, const std::array<Register*, arity>& sources, const BlockShape& shape) {
    const Register& a = *sources[0];
    const Register& b = *sources[std::min<std::size_t>(1, arity - 1)];
    Exact first;
    Exact second;
    switch (rule.linearity) {
    case Linearity::Always: return true;
    case Linearity::Product: return a.isUniform() || b.isUniform();
    case Linearity::LastUniform: return sources.back()->isUniform();
    case Linearity::Widening:
        return (arity == 1 || a.isUniform() || b.isUniform()) &&
               asExact(a.isUniform() ? b : a, rule.operands[0], shape, first);
    case Linearity::Ordered:
    case Linearity::Unequal: {
        if (!asExact(a, rule.operands[0], shape, first) || !asExact(b, rule.operands[1], shape, second))
            return false;
        first.base -= second.base;
        for (std::size_t axis = 0; axis < 3; ++axis)
            first.steps[axis] -= second.steps[axis];
        const auto [least, greatest] = first.range(shape);
        return greatest < 0 || least >= (rule.linearity == Linearity::Ordered ? 0 : 1);
    }
    default: return false;
    }
}

[[gnu::noinline]] void runLanesByScalar(const LaneCall& call, const LaneRule& rule, const LaneMask& lanes) {
    std::array<bool, kMaxRuleOperands> isWide{};
    for (std::size_t i = 0; i < rule.arity; ++i)
        isWide[i] = sizeOf(rule.operands[i]) == 8;
    const bool resultIsWide = sizeOf(rule.result) == 8;
    lanes.forEach([&](unsigned lane) {
        std::array<U64, kMaxRuleOperands> operands{};
        for (std::size_t i = 0; i < rule.arity; ++i)
            operands[i] = isWide[i] ? call.sources[i].lane<U64>(lane) : call.sources[i].lane<U32>(lane);
        const U64 result = rule.scalar(call.mode, operands.data());
        resultIsWide ? storeAs(call.result + 8UL * lane, result)
                     : storeAs(call.result + 4UL * lane, static_cast<U32>(result));
    });
}

template <class T>
void blendWarps(std::byte* to, const std::byte* from, std::uint32_t warps, const LaneMask& lanes) {
    for (const unsigned warp : BitsOf(warps)) {
        const std::size_t first = std::size_t{warp} * kWarpSize;
        blendWarp(reinterpret_cast<T*>(to) + first, reinterpret_cast<const T*>(from) + first, lanes[warp]);
    }
}

/// Whole warps go straight to the register; the others go through scratch memory, to be blended in.
void runMasked(Block& block, const Op& op, LaneCall& call, bool isWide) {
    const LaneMask& active = block.active();
    std::uint32_t partial = 0;
    for (const unsigned warp : BitsOf(active.warps()))
        partial |= active[warp] != kFullWarp ? 1U << warp : 0;
    std::byte* const target = call.result;
    call.warps = active.warps() & ~partial;
    if (call.warps != 0)
        op.lanes(call);
    if (partial == 0)
        return;
    call.warps = partial;
    call.result = block.scratch();
    op.lanes(call);
    isWide ? blendWarps<U64>(target, call.result, partial, active)
           : blendWarps<U32>(target, call.result, partial, active);
}

template <std::size_t arity>
void runRule(Block& block, const Op& op) {
    std::array<Register*, arity> sources;
    auto widest = Register::Tag::Uniform;
    for (std::size_t i = 0; i < arity; ++i) {
        sources[i] = &block.reg(op.sources[i]);
        widest = std::max(widest, sources[i]->tag);
    }
    Register& result = block.reg(op.results[0]);
    const bool mayOverwrite = block.mayOverwrite(result);
    if (widest == Register::Tag::Uniform && mayOverwrite) {
        std::array<U64, arity> operands;
        for (std::size_t i = 0; i < arity; ++i)
            operands[i] = sources[i]->value.base;
        result.setUniform(op.rule->scalar(op.mode, operands.data()));
        return;
    }
    if (widest == Register::Tag::Affine && mayOverwrite && isLinearHere(*op.rule, sources, block.shape())) {
        std::array<const Affine*, arity> operands;
        for (std::size_t i = 0; i < arity; ++i)
            operands[i] = &sources[i]->value;
        op.rule->affine(op.mode, operands.data(), result);
        return;
    }

    LaneCall call{.warps = block.active().warps(), .mode = op.mode};
    for (std::size_t i = 0; i < arity; ++i)
        call.sources[i] = block.registers().read(*sources[i]);
    call.result = block.registers().write(result, !mayOverwrite);
    if (!op.lanes)
        runLanesByScalar(call, *op.rule, block.active());
    else if (mayOverwrite)
        op.lanes(call);
    else
        runMasked(block, op, call, result.isWide);
}

constexpr std::array kHandlers{kVariants<runRule<1>>, kVariants<runRule<2>>, kVariants<runRule<3>>,
                               kVariants<runRule<4>>};

// The rule is called through a pointer, so the compiler cannot move its arithmetic across the change of mode.
void runRuleRounded(Block& block, const Op& op) {
    std::fesetround(op.mode.rounding == Rounding::Zero   ? FE_TOWARDZERO
                    : op.mode.rounding == Rounding::Down ? FE_DOWNWARD
                                                         : FE_UPWARD);
    kHandlers[op.rule->arity - 1][block.launch().options.isa](block, op);
    std::fesetround(FE_TONEAREST);
}

} // namespace

Handler laneHandler(const LaneRule& rule, HostIsa isa, bool roundsOnHost) {
    return roundsOnHost ? runRuleRounded : kHandlers[rule.arity - 1][isa];
}

} // namespace kpad::engine
