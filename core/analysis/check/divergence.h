#pragma once

#include "core/analysis/check/checker.h"

namespace kpad::analysis {

/// Finds barriers and warp collectives that not all of their threads reach.
///
/// A thread that exits no longer counts, so returning early is fine. One that first goes on to where the waiting
/// threads are bound to follow has skipped the wait, and that is not.
class DivergenceCheck {
public:
    explicit DivergenceCheck(CheckContext& context) : m_context(context) {}

    void start();
    /// The op at hand, for all the active lanes.
    void step(const LaneMask& taken) {
        const Role role = m_context.facts().role;
        if (role == Role::Barrier)
            arriveAtBarrier(taken);
        else if (role == Role::Collective || role == Role::WarpBarrier)
            arriveAtCollective(taken);
        else if (m_mayHaveWaiters && m_context.op->effect != Effect::None)
            passWaiters(taken);
    }
    void passBarrier();
    void completeCollective(const LaneSource& masks);

private:
    /// Lanes that have gone past a place where others wait for them.
    struct Strays {
        LaneMask lanes;
        std::uint32_t site = 0;
        unsigned waiter = 0;
    };

    void arriveAtBarrier(const LaneMask& lanes);
    void arriveAtCollective(const LaneMask& lanes);
    void passWaiters(const LaneMask& taken);
    void noteStrays(const Block::Group& waiting, const Op& at);
    void reportExits(const LaneMask& lanes);
    bool isUnavoidableAfter(const Op& start);

    CheckContext& m_context;
    bool m_mayHaveWaiters = false;
    Strays m_pastBarrier;
    Strays m_pastCollective;
    std::array<std::uint32_t, kMaxLanes> m_masks{};
    std::array<std::uint64_t, kMaxLanes> m_arrivalTicks{};
    std::map<std::pair<const Op*, const Op*>, bool> m_unavoidable;
};

} // namespace kpad::analysis
