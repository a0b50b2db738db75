#include "core/analysis/check/divergence.h"

namespace kpad::analysis {
namespace {

const Op& waitedAt(const Block& block, const Block::Group& group) {
    return block.routineOf(group.frame).ops[group.pc - 1];
}

} // namespace

void DivergenceCheck::start() {
    m_mayHaveWaiters = false;
    m_pastBarrier = m_pastCollective = {};
}

void DivergenceCheck::arriveAtBarrier(const LaneMask& lanes) {
    const Block& block = *m_context.block;
    if (!m_context.facts().isUniformBarrier || !lanes.any() || lanes == block.alive())
        return;
    m_mayHaveWaiters = true;
    lanes.forEach([&](unsigned lane) { m_arrivalTicks[lane] = m_context.tick; });
    for (const Block::Group& group : block.groups()) {
        if (group.wait != Block::Wait::Barrier ||
            !m_context.checker.facts().ops[waitedAt(block, group).serial].isUniformBarrier)
            continue;
        const auto theirs = block.callChain(group.frame, waitedAt(block, group));
        const auto ours = block.callChain(block.activeFrame(), *m_context.op);
        const auto [mine, other] = std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend(),
                                                 [](const auto& a, const auto& b) { return a.op == b.op; });
        if (mine == ours.rend() || other == theirs.rend())
            continue;
        // The place to show is where the two ways part, which may be two calls of the function that has the barrier.
        const std::uint32_t site = m_context.source().site(block, mine->frame, *mine->op);
        const std::uint32_t otherSite = m_context.source().site(block, other->frame, *other->op);
        m_context.checker.report(Defect::Barrier, site, otherSite, m_context.point(lanes.first()), [&] {
            return Fault{.kind = Fault::Kind::DifferentBarriers, .otherThread = block.threadOf(group.lanes.first())};
        });
    }
}

void DivergenceCheck::passBarrier() {
    m_pastBarrier = {};
}

void DivergenceCheck::arriveAtCollective(const LaneMask& lanes) {
    Block& block = *m_context.block;
    const LaneSource& masks = block.registers().read(block.reg(m_context.op->sources[0]));
    m_mayHaveWaiters = m_mayHaveWaiters || lanes != block.alive();
    lanes.forEach([&](unsigned lane) {
        const std::uint32_t mask = m_masks[lane] = masks.lane<std::uint32_t>(lane);
        m_arrivalTicks[lane] = m_context.tick;
        if ((mask >> lane % kWarpSize & 1) == 0)
            m_context.checker.report(Defect::WarpSync, m_context.site(), Checker::kNoSite, m_context.point(lane), [&] {
                return Fault{.kind = Fault::Kind::MaskLacksLane, .value = lane % kWarpSize, .mask = mask};
            });
    });
}

void DivergenceCheck::completeCollective(const LaneSource& masks) {
    const Block& block = *m_context.block;
    m_pastCollective.lanes.remove(block.active());
    for (const unsigned warp : BitsOf(masks.warpStride == 0 ? 0 : block.activeWarps())) {
        const std::uint32_t* given = masks.warp<std::uint32_t>(warp);
        for (std::uint32_t left = block.activeIn(warp); left != 0;) {
            const unsigned lane = *BitsOf(left);
            for (const unsigned other : BitsOf(given[lane] & block.activeIn(warp)))
                if (given[other] != given[lane])
                    m_context.checker.report(Defect::WarpSync, m_context.site(), Checker::kNoSite,
                                             m_context.point(warp * kWarpSize + lane), [&] {
                                                 return Fault{.kind = Fault::Kind::DifferentMasks,
                                                              .value = other,
                                                              .mask = given[lane],
                                                              .otherMask = given[other]};
                                             });
            left &= ~(given[lane] | 1U << lane);
        }
    }
}

void DivergenceCheck::passWaiters(const LaneMask& taken) {
    const Block& block = *m_context.block;
    const Op& op = *m_context.op;
    if (op.flow == Flow::Leave && (block.activeFrame() == 0 || op.facts.role == Role::Exit))
        reportExits(taken);
    const bool doesWork = op.flow == Flow::Branch ? op.guard != kNoRegister
                                                  : op.accessBytes != 0 && op.address.space != ptx::Space::Local;
    if (!doesWork)
        return;
    m_mayHaveWaiters = false;
    for (const Block::Group& group : block.groups()) {
        if (group.wait != Block::Wait::Barrier && group.wait != Block::Wait::Warp)
            continue;
        m_mayHaveWaiters = true;
        noteStrays(group, waitedAt(block, group));
    }
}

void DivergenceCheck::noteStrays(const Block::Group& waiting, const Op& at) {
    const Block& block = *m_context.block;
    const bool isBarrier = waiting.wait == Block::Wait::Barrier;
    LaneMask awaited =
        isBarrier && m_context.checker.facts().ops[at.serial].isUniformBarrier ? block.active() : LaneMask();
    for (const unsigned warp : BitsOf(isBarrier ? 0 : waiting.lanes.warps() & block.activeWarps()))
        awaited.set(warp, block.activeIn(warp) & m_masks[warp * kWarpSize + *BitsOf(waiting.lanes[warp])]);
    Strays& strays = isBarrier ? m_pastBarrier : m_pastCollective;
    awaited.remove(strays.lanes);
    if (!awaited.any())
        return;
    for (const Block::Position& position : block.callChain(waiting.frame, at)) {
        if (&block.routineOf(position.frame) != &block.routineOf(block.activeFrame()) ||
            !isUnavoidableAfter(*position.op))
            continue;
        const unsigned warp = awaited.first() / kWarpSize;
        strays.lanes.add(awaited);
        strays.site = m_context.source().site(block, waiting.frame, at);
        strays.waiter = isBarrier ? waiting.lanes.first() : warp * kWarpSize + *BitsOf(waiting.lanes[warp]);
    }
}

/// Whether every way from that op out of its routine goes through the op at hand.
bool DivergenceCheck::isUnavoidableAfter(const Op& start) {
    const auto [known, isNew] = m_unavoidable.try_emplace({&start, m_context.op}, true);
    if (!isNew)
        return known->second;
    const std::vector<Op>& ops = m_context.block->routineOf(m_context.block->activeFrame()).ops;
    std::vector<bool> seen(ops.size());
    for (std::vector<std::size_t> open{static_cast<std::size_t>(&start - ops.data()) + 1}; !open.empty();) {
        const std::size_t pc = open.back();
        const Op& op = ops[pc];
        open.pop_back();
        if (seen[pc] || &op == m_context.op)
            continue;
        seen[pc] = true;
        if (op.flow == Flow::Leave && op.facts.role != Role::Trap)
            return known->second = false;
        open.insert(open.end(), op.targets.begin(), op.targets.end());
        if (op.guard != kNoRegister || op.flow == Flow::Next || op.flow == Flow::Pause)
            open.push_back(pc + 1);
    }
    return true;
}

void DivergenceCheck::reportExits(const LaneMask& lanes) {
    const Block& block = *m_context.block;
    for (Strays* strays : {&m_pastBarrier, &m_pastCollective}) {
        LaneMask staying = strays->lanes;
        staying.remove(lanes);
        LaneMask leaving = std::exchange(strays->lanes, staying);
        leaving.remove(staying);
        if (!leaving.any())
            continue;
        const bool isBarrier = strays == &m_pastBarrier;
        const unsigned waiter = strays->waiter;
        const ExecutionPoint point = m_context.checker.pointOf(block, m_arrivalTicks[waiter], waiter);
        m_context.checker.report(
            isBarrier ? Defect::Barrier : Defect::WarpSync, strays->site, Checker::kNoSite, point, [&] {
                return Fault{.kind = isBarrier ? Fault::Kind::SkippedBarrier : Fault::Kind::SkippedCollective,
                             .mask = m_masks[waiter],
                             .otherThread = block.threadOf(leaving.first())};
            });
    }
}

} // namespace kpad::analysis
