#pragma once

#include "core/analysis/step/block_history.h"

namespace kpad::analysis {

/// Holds a run still between commands, on one host thread. The same commands always lead to the same state, so a step
/// back is a new run with one command fewer.
class Stepper : public SourceObserver {
public:
    /// Gives the next command, and may first show the view that it is handed. It throws to abandon the run.
    using Driver = std::function<StepCommand(const std::function<StepView()>&)>;

    Stepper(const ObservedRun& subject, Driver driver);

    std::shared_ptr<BlockObserver> follow() override;

private:
    class Follower;

    /// The lane to stop for, or kMaxLanes to stop for none in particular. `entering` are the warps that begin a line.
    std::optional<unsigned> stopAt(Follower& follower, Block& block, const Op& op, std::uint32_t entering);
    std::optional<unsigned> stopAtBreakpoint(Follower& follower, Block& block, const Op& op, std::uint32_t entering);
    bool endsStep(Block& block, const Op& op, std::uint32_t entering);
    void pause(Follower& follower, Block& block, const Op& op, unsigned lane, const std::string& news);
    bool movesOneWarp() const { return m_command.kind <= StepCommand::Kind::ToBarrier; }

    Driver m_driver;
    StepCommand m_command;
    const Follower* m_current = nullptr; ///< Null before the first stop, and once that block has ended.
    unsigned m_warp = 0;
    std::uint32_t m_startLine = 0;
    std::uint32_t m_startDepth = 0;
    bool m_hasMoved = false;  ///< Whether that warp has run an op for this command.
    bool m_hasWaited = false; ///< Whether others have run while it could not.
};

} // namespace kpad::analysis
