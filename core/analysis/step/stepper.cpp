#include "core/analysis/step/stepper.h"

#include "core/analysis/step/conditions.h"

namespace kpad::analysis {

using Kind = StepCommand::Kind;

class Stepper::Follower final : public BlockObserver {
public:
    explicit Follower(Stepper& stepper) : m_stepper(stepper) {}
    Follower(const Follower&) = delete;
    Follower& operator=(const Follower&) = delete;
    ~Follower() override { leave(); }

    void start(Block& block) override {
        leave();
        history.start(block);
        lines = {};
        matches.clear();
    }

    bool before(Block& block, const Op& op, const LaneMask& taken) override {
        std::uint32_t entering = 0;
        if (const std::uint32_t line = m_stepper.source().lineId(op.serial); line != 0)
            for (const unsigned warp : BitsOf(block.activeWarps()))
                entering |= std::exchange(lines[warp], line) != line ? 1U << warp : 0;
        if (const std::optional<unsigned> lane = m_stepper.stopAt(*this, block, op, entering)) {
            m_stepper.pause(*this, block, op, *lane, {});
            return false;
        }
        if (m_stepper.m_current == this)
            ((block.activeWarps() >> m_stepper.m_warp & 1) != 0 ? m_stepper.m_hasMoved : m_stepper.m_hasWaited) = true;
        history.record(block, op, taken);
        return true;
    }

    void touch(Block& /*block*/, const Op& /*op*/, const Touch& touch) override { history.touch(touch); }
    void enterCall(Block& block, std::uint32_t frame, const LaneMask& lanes) override {
        history.enterCall(block, frame, lanes);
    }
    void fail(Block& block, const Op& op, unsigned lane, const KernelError& error) override {
        m_stepper.pause(*this, block, op, lane, error.what());
    }
    std::uint32_t focus() const override {
        return m_stepper.m_current == this && m_stepper.movesOneWarp() ? 1U << m_stepper.m_warp : kFullWarp;
    }

    BlockHistory history;
    std::array<std::uint32_t, kMaxWarps> lines{};
    std::map<std::string, LaneMask> matches; ///< By condition.

private:
    void leave() { m_stepper.m_current = m_stepper.m_current == this ? nullptr : m_stepper.m_current; }

    Stepper& m_stepper;
};

Stepper::Stepper(const ObservedRun& subject, Driver driver)
    : SourceObserver(subject), m_driver(std::move(driver)), m_command(m_driver([] { return StepView(); })) {}

std::shared_ptr<BlockObserver> Stepper::follow() {
    return std::make_shared<Follower>(*this);
}

std::optional<unsigned> Stepper::stopAt(Follower& follower, Block& block, const Op& op, std::uint32_t entering) {
    if (m_command.kind == Kind::Continue)
        return stopAtBreakpoint(follower, block, op, entering);
    if (m_command.kind == Kind::GoTo) {
        const ExecutionPoint& target = m_command.target;
        return pointOf(block, follower.history.ticks(), target.lane) == target ? std::optional(target.lane)
                                                                               : std::nullopt;
    }
    const bool stops = m_current ? m_current == &follower && endsStep(block, op, entering) : entering != 0;
    return stops ? std::optional(kMaxLanes) : std::nullopt;
}

std::optional<unsigned> Stepper::stopAtBreakpoint(Follower& follower, Block& block, const Op& op,
                                                  std::uint32_t entering) {
    for (const Breakpoint& breakpoint : entering == 0 ? std::span<const Breakpoint>() : m_command.breakpoints) {
        if (!source().isFirstCodeFrom(breakpoint.place, op.serial))
            continue;
        const auto [match, isNew] = follower.matches.try_emplace(breakpoint.condition);
        if (isNew)
            match->second = threadsMeeting(breakpoint.condition, block.shape(),
                                           {block.place().index, block.launch().grid, launchInStep(), step()});
        for (const unsigned warp : BitsOf(entering))
            if (const std::uint32_t lanes = block.activeIn(warp) & match->second[warp]; lanes != 0)
                return warp * kWarpSize + *BitsOf(lanes);
    }
    return std::nullopt;
}

bool Stepper::endsStep(Block& block, const Op& op, std::uint32_t entering) {
    if ((block.activeWarps() >> m_warp & 1) == 0) // It has just begun to wait, or has exited.
        return m_hasMoved && (m_command.kind != Kind::ToBarrier || block.alive()[m_warp] == 0);
    if (!m_hasMoved && !m_hasWaited)
        return false;
    if (m_command.kind == Kind::ToBarrier)
        return op.flow == Flow::Pause &&
               contains(std::array{Role::Barrier, Role::ClusterArrival, Role::ClusterWait}, op.facts.role);
    if (m_command.kind == Kind::OverLine)
        return entering != 0 && block.frame(block.activeFrame()).depth <= m_startDepth &&
               source().lineId(op.serial) != m_startLine;
    return m_command.kind == Kind::Line ? entering != 0 : source().beginsInstruction(op);
}

void Stepper::pause(Follower& follower, Block& block, const Op& op, unsigned lane, const std::string& news) {
    m_warp = lane != kMaxLanes ? lane / kWarpSize : m_current == &follower ? m_warp : block.firstLane() / kWarpSize;
    m_current = &follower;
    const auto view = [&] {
        StepView shown = viewOf(*this, block, op, follower.history, m_warp);
        shown.news = news;
        shown.lane = lane / kWarpSize == m_warp ? std::optional(lane % kWarpSize) : std::nullopt;
        return shown;
    };
    while ((m_command = m_driver(view)).kind == Kind::Look)
        m_warp = std::min(m_command.warp, block.shape().lanes / kWarpSize - 1);
    if (block.alive()[m_warp] == 0)
        m_warp = *BitsOf(block.alive().warps());
    if (const auto places = placesOf(block, op, m_warp); !places.empty()) {
        m_startLine = follower.lines[m_warp] =
            source().lineId(source().site(block, places.front().frame, *places.front().op));
        m_startDepth = block.frame(places.front().frame).depth;
    }
    m_hasMoved = m_hasWaited = false;
}

} // namespace kpad::analysis
