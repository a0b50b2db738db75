#pragma once

#include "core/analysis/kernel_source.h"
#include "core/analysis/lane_addresses.h"
#include "core/analysis/step/commands.h"

namespace kpad::analysis {

/// What a block has written so far. The rest holds leftovers, which a view must not show as values.
class BlockHistory {
public:
    struct Write {
        LaneMask lanes;
        std::uint64_t tick = 0;
        std::vector<std::uint64_t> laneTicks;
    };

    void start(Block& block);
    void enterCall(Block& block, std::uint32_t frame, const LaneMask& lanes);
    void record(Block& block, const Op& op, const LaneMask& lanes);
    void touch(const Touch& touch);

    std::uint64_t ticks() const { return m_ticks; }
    const Write& registerAt(std::uint32_t frame, RegisterId id) const { return m_registers[frame][id]; }
    bool hasShared(std::uint64_t offset) const { return m_shared[offset]; }
    bool hasLocal(unsigned lane, std::uint64_t offset) const {
        return offset < m_local.size() && m_local[offset].has(lane);
    }

private:
    std::uint64_t m_ticks = 0;
    std::vector<std::vector<Write>> m_registers;
    std::vector<bool> m_shared;
    std::vector<LaneMask> m_local;
    LaneAddresses m_addresses;
};

/// Where some lanes of a warp stand.
struct WarpPlace {
    std::uint32_t frame;
    const Op* op; ///< The next to run, or the one that they wait at.
    std::uint32_t lanes;
    Block::Wait wait;
};

/// Those that will run first come first. The block's active lanes are about to run `op`.
std::vector<WarpPlace> placesOf(const Block& block, const Op& op, unsigned warp);

StepView viewOf(const SourceObserver& observer, Block& block, const Op& op, const BlockHistory& history, unsigned warp);

} // namespace kpad::analysis
