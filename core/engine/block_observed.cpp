// The run loop of a block that has an observer. It is a loop of its own so that the plain one pays nothing for it.
#include "core/engine/block.h"

namespace kpad::engine {

void Block::runObservedSlice() {
    if (const std::uint32_t focus = m_observer->focus(); focus != kFullWarp)
        narrowTo(focus);
    while (m_pc < m_limit) {
        const Op& op = m_ops[m_pc];
        if (op.guard == kNoRegister) {
            if (!m_observer->before(*this, op, active()))
                return;
            ++m_pc;
            op.shortcut ? op.shortcut(*this, op) : op.run(*this, op);
            continue;
        }
        const LaneMask taken = lanesPassing(op);
        if (!m_observer->before(*this, op, taken))
            return;
        ++m_pc;
        if (taken == active())
            op.run(*this, op);
        else if (taken.any())
            runGuarded(op, reg(op.guard));
    }
}

LaneMask Block::lanesPassing(const Op& op) {
    Register& guard = reg(op.guard);
    if (guard.isUniform())
        return (guard.value.base != 0) != op.guardNegated ? active() : LaneMask();
    if (guard.tag == Register::Span && isContiguous()) {
        const LaneMask inside(
            LaneRange{std::clamp(static_cast<unsigned>(guard.value.steps[0]), firstLane(), endLane()),
                      std::clamp(static_cast<unsigned>(guard.value.steps[1]), firstLane(), endLane())});
        LaneMask outside = active();
        outside.remove(inside);
        LaneMask taken = active();
        taken.remove((guard.value.base != 0) != op.guardNegated ? outside : inside);
        return taken;
    }
    const LaneSource& predicates = registers().read(guard);
    const std::uint32_t flip = op.guardNegated ? kFullWarp : 0;
    LaneMask taken;
    for (const unsigned warp : BitsOf(activeWarps()))
        taken.set(warp, activeIn(warp) & (packPredicates(predicates.warp<std::uint32_t>(warp)) ^ flip));
    return taken;
}

/// Chooses again what runs, for one op, with some warps going first.
void Block::narrowTo(std::uint32_t warps) {
    parkActive(Wait::Ready);
    const auto rank = [&](const Group& group) {
        return std::tuple(group.wait != Wait::Ready, (group.lanes.warps() & warps) == 0,
                          kMaxCallDepth - m_frames[group.frame].depth, group.pc);
    };
    const auto next = std::ranges::min_element(m_groups, {}, rank);
    LaneMask lanes = next->lanes;
    if ((lanes.warps() & warps) != 0)
        for (const unsigned warp : BitsOf(lanes.warps() & ~warps))
            lanes.set(warp, 0);
    enterFrame(next->frame);
    m_pc = next->pc;
    m_limit = m_pc + 1;
    m_protected = kEveryRegister;
    setActive(lanes);
    next->lanes.remove(lanes);
    if (!next->lanes.any())
        m_groups.erase(next);
}

std::vector<Block::Position> Block::callChain(std::uint32_t frame, const Op& op) const {
    std::vector<Position> chain{{frame, &op}};
    for (; frame != 0; frame = m_frames[frame].caller)
        chain.push_back({m_frames[frame].caller, &routineOf(m_frames[frame].caller).ops[m_frames[frame].returnPc - 1]});
    return chain;
}

} // namespace kpad::engine
