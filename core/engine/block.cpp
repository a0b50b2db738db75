#include "core/engine/block.h"

namespace kpad::engine {
namespace {

/// The backward branches and calls in one turn, which bounds how long a stop or a fault elsewhere goes unseen.
constexpr int kTurnBudget = 2000;

} // namespace

Block::Block(const LaunchContext& launch)
    : m_launch(&launch), m_shared(launch.kernel.dynamicSharedStart - kSharedStart + launch.dynamicSharedBytes),
      m_scratch(launch.shape.lanes) {
    enterFrame(newFrame(0));
    reserveStack(routineOf(0).stackBytes);
    applyPresets(0, Preset::Scope::Launch);
    setActive(shape().all);
    for (const Op& op : routineOf(0).prologue)
        op.run(*this, op);
}

void Block::start(const BlockPlace& place, std::span<Block> cluster) {
    m_place = place;
    m_cluster = cluster;
    m_alive = shape().all;
    m_polls = 0;
    m_barriers.clear();
    if (m_atClusterBarrier.any())
        m_atClusterBarrier = {};
    // What a kernel reads before writing is undefined, but should not depend on which block ran here last.
    std::ranges::fill(m_shared, std::byte{0});
    std::ranges::fill(m_local, std::byte{0});
    applyPresets(0, Preset::Scope::Block);
    m_groups.push_back({0, 0, Wait::Ready, m_alive});
}

Block::State Block::run() {
    for (m_budget = kTurnBudget; m_budget > 0 && activateNextGroup();) {
        runSlice();
        // Lanes that keep looking at memory in a loop may be waiting for lanes that have not had a turn.
        const bool yields = m_polls >= kPollsBeforeYield && m_limit == 0;
        if (yields && m_active.any())
            m_polls = 0;
        if (m_active.any())
            park(m_frame, m_pc, yields ? Wait::Yielded : Wait::Ready, m_active);
    }
    if (m_groups.empty())
        return State::Finished;
    bool canRun = false;
    for (Group& group : m_groups) {
        group.wait = group.wait == Wait::Yielded ? Wait::Ready : group.wait;
        canRun = canRun || group.wait == Wait::Ready;
    }
    if (!canRun)
        reportDeadlock();
    return m_budget > 0 ? State::Spinning : State::Running;
}

void Block::runSlice() {
    const Op* ops = routineOf(m_frame).ops.data();
    while (m_pc < m_limit) {
        const Op& op = ops[m_pc++];
        const Register* guard = op.guard == kNoRegister ? nullptr : &reg(op.guard);
        if (guard != nullptr && !guard->isUniform())
            runGuarded(op);
        else if (guard == nullptr || (guard->value.base != 0) != op.guardNegated)
            op.run(*this, op);
    }
}

void Block::runGuarded(const Op& op) {
    const LaneSource predicates = m_registers->read(reg(op.guard));
    const std::uint32_t flip = op.guardNegated ? kFullWarp : 0;
    LaneMask taken;
    LaneMask skipped;
    for (const unsigned warp : BitsOf(m_active.warps())) {
        const std::uint32_t passing = packPredicates(predicates.warp<std::uint32_t>(warp)) ^ flip;
        taken.set(warp, m_active[warp] & passing);
        skipped.set(warp, m_active[warp] & ~passing);
    }
    if (!taken.any())
        return;
    if (!skipped.any()) {
        op.run(*this, op);
    } else if (op.flow == Flow::Next) {
        const LaneMask all = m_active;
        const bool preserving = std::exchange(m_preserveAll, true);
        setActive(taken);
        op.run(*this, op);
        setActive(all);
        m_preserveAll = preserving;
    } else if (op.flow == Flow::Branch && op.sources.empty() && op.targets.front() > m_pc) {
        setActive(skipped);
        leaveBehind(taken, op.targets.front());
    } else {
        setActive(taken);
        leaveBehind(skipped, m_pc);
        op.run(*this, op);
    }
}

void Block::setActive(const LaneMask& lanes) {
    m_active = lanes;
    m_firstLane = lanes.first();
    m_endLane = lanes.end();
    m_contiguous = lanes.count() == m_endLane - m_firstLane;
}

void Block::enterFrame(std::uint32_t frame) {
    m_frame = frame;
    m_registers = &m_frames[frame].registers;
}

bool Block::activateNextGroup() {
    Group* next = nullptr;
    for (Group& group : m_groups) {
        if (group.wait != Wait::Ready)
            continue;
        const std::uint32_t depth = m_frames[group.frame].depth;
        if (!next || depth > m_frames[next->frame].depth ||
            (depth == m_frames[next->frame].depth && group.pc < next->pc))
            next = &group;
    }
    if (!next)
        return false;
    enterFrame(next->frame);
    m_pc = next->pc;
    setActive(next->lanes);
    *next = m_groups.back();
    m_groups.pop_back();

    const Routine& routine = routineOf(m_frame);
    m_limit = UINT32_MAX;
    m_preserveAll = m_launch->options.plain;
    m_neededElsewhere.clear();
    for (const Group& group : m_groups) {
        if (group.frame != m_frame)
            continue;
        m_neededElsewhere.push_back(routine.liveAt(group.pc));
        if (group.wait == Wait::Ready && group.pc > m_pc)
            m_limit = std::min(m_limit, group.pc);
    }
    for (std::size_t frame = 1; frame < m_frames.size(); ++frame)
        if (m_frames[frame].laneCount != 0 && m_frames[frame].caller == m_frame)
            m_neededElsewhere.push_back(routine.liveAt(m_frames[frame].returnPc));
    return true;
}

void Block::park(std::uint32_t frame, std::uint32_t pc, Wait wait, const LaneMask& lanes) {
    const auto canRun = [](Wait state) { return state == Wait::Ready || state == Wait::Yielded; };
    for (Group& group : m_groups) {
        if (group.frame == frame && group.pc == pc && (group.wait == wait || (canRun(group.wait) && canRun(wait)))) {
            group.lanes.add(lanes);
            group.wait = std::max(group.wait, wait);
            return;
        }
    }
    Group& group = m_groups.emplace_back();
    group.frame = frame;
    group.pc = pc;
    group.wait = wait;
    group.lanes = lanes;
}

void Block::parkActive(Wait wait) {
    park(m_frame, m_pc, wait, m_active);
    m_active = {};
    endSlice();
}

/// Parks lanes that the active ones may later catch up with, without ending the slice.
void Block::leaveBehind(const LaneMask& lanes, std::uint32_t pc) {
    park(m_frame, pc, Wait::Ready, lanes);
    m_limit = std::min(m_limit, pc);
    if (const std::uint64_t* live = routineOf(m_frame).liveAt(pc); !contains(m_neededElsewhere, live))
        m_neededElsewhere.push_back(live);
}

void Block::divert(const LaneMask& lanes, std::uint32_t target) {
    park(m_frame, target, m_polls >= kPollsBeforeYield && target < m_pc ? Wait::Yielded : Wait::Ready, lanes);
    m_active.remove(lanes);
    --m_budget;
    endSlice();
}

void Block::retryLater() {
    --m_pc;
    parkActive(Wait::Yielded);
}

void Block::exit() {
    for (std::uint32_t frame = m_frame; frame != 0; frame = m_frames[frame].caller)
        m_frames[frame].laneCount -= m_active.count();
    if (m_groups.empty())
        m_alive = {};
    else
        m_alive.remove(m_active);
    m_active = {};
    endSlice();
    if (!m_groups.empty())
        releaseWaiters();
}

void Block::writeLane(RegisterId id, unsigned lane, std::uint64_t value) {
    Register& target = reg(id);
    std::byte* to = m_registers->write(target, true) + lane * target.laneBytes();
    target.isWide ? storeAs(to, value) : storeAs(to, static_cast<std::uint32_t>(value));
}

void Block::writeUniform(RegisterId id, std::uint64_t value) {
    if (mayOverwrite(reg(id)))
        reg(id).setUniform(value);
    else
        m_active.forEach([&](unsigned lane) { writeLane(id, lane, value); });
}

} // namespace kpad::engine
