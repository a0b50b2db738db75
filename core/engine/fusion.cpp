#include "core/engine/lowering.h"
#include "core/engine/optimizer.h"

namespace kpad::engine {
namespace {

struct Fusion {
    const LaneRule* product;
    const LaneRule* sum;
    const LaneRule* both;
};

const std::vector<Fusion>& fusions() {
    const auto rule = [](std::string_view mnemonic) { return findInstruction(mnemonic).form->rule; };
    static const std::vector<Fusion> kFusions{{rule("mul.wide.s32"), rule("add.u64"), rule("mad.wide.s32")},
                                              {rule("mul.wide.u32"), rule("add.u64"), rule("mad.wide.u32")},
                                              {rule("mul.wide.u16"), rule("add.u32"), rule("mad.wide.u16")},
                                              {rule("mul.lo.u32"), rule("add.u32"), rule("mad.lo.u32")}};
    return kFusions;
}

bool isPlainRule(const Op& op) {
    return op.effect == Effect::None && op.guard == kNoRegister;
}

/// Has `sum` do the work of `product` too, if it can.
bool fuse(const Op& product, Op& sum) {
    const auto fusion = std::ranges::find_if(
        fusions(), [&](const Fusion& each) { return each.product == product.rule && each.sum == sum.rule; });
    if (fusion == fusions().end() || !contains(sum.sources, product.results[0]))
        return false;
    sum.rule = fusion->both;
    sum.sources = {product.sources[0], product.sources[1], sum.sources[sum.sources[0] == product.results[0] ? 1 : 0]};
    return true;
}

/// If every use of a copy follows it closely, with no way in between, has them all read the original.
bool bypassCopy(std::span<Op> ops, std::size_t at, unsigned uses, const std::vector<bool>& isTarget) {
    constexpr std::size_t kReach = 32;
    const RegisterId copy = ops[at].results[0];
    const RegisterId original = ops[at].sources[0];
    std::size_t end = at + 1;
    for (bool holds = true; uses > 0; ++end) {
        if (!holds || end == ops.size() || end > at + kReach || isTarget[end] || ops[end].guard == copy)
            return false;
        uses -= static_cast<unsigned>(std::ranges::count(ops[end].sources, copy));
        holds = !contains(ops[end].results, original) && !contains(ops[end].results, copy);
        if (!holds && ops[end].effect != Effect::None)
            return false;
    }
    for (Op& op : ops.subspan(at + 1, end - at - 1))
        std::ranges::replace(op.sources, copy, original);
    return true;
}

} // namespace

void fuseOps(Routine& routine) {
    std::vector<Op>& ops = routine.ops;
    std::vector<unsigned> uses(routine.registers.size());
    std::vector<bool> isTarget(ops.size());
    for (const Op& op : ops) {
        for (const RegisterId id : op.sources)
            ++uses[id];
        if (op.guard != kNoRegister)
            ++uses[op.guard];
        for (const std::uint32_t target : op.targets)
            isTarget[target] = true;
    }
    std::vector<bool> isRemoved(ops.size());
    for (std::size_t pc = 0; pc + 1 < ops.size(); ++pc) {
        Op& op = ops[pc];
        const bool hasOptionalResult =
            op.results.size() == (op.effect == Effect::Atomic ? 1 : 2) && (op.effect == Effect::Atomic || op.warpRule);
        if (hasOptionalResult && uses[op.results.back()] == 0)
            op.results.pop_back();
        if (!isPlainRule(op))
            continue;
        const unsigned reads = uses[op.results[0]];
        if (isMove(op.rule) && bypassCopy(ops, pc, reads, isTarget)) {
            isRemoved[pc] = true;
            uses[op.sources[0]] += reads - 1;
            uses[op.results[0]] -= reads;
        } else {
            isRemoved[pc] = reads == 1 && isPlainRule(ops[pc + 1]) && !isTarget[pc + 1] && fuse(op, ops[pc + 1]);
        }
    }
    removeOps(routine, isRemoved);
}

} // namespace kpad::engine
