#include "core/analysis/step/block_history.h"
#include "core/engine/lowering.h"

namespace kpad::analysis {

void BlockHistory::start(Block& block) {
    m_ticks = 0;
    m_shared.assign(block.sharedMemory().size(), false);
    enterCall(block, 0, block.alive());
}

void BlockHistory::enterCall(Block& block, std::uint32_t frame, const LaneMask& lanes) {
    const Routine& routine = block.routineOf(frame);
    m_registers.resize(std::max<std::size_t>(m_registers.size(), frame + 1));
    m_registers[frame].resize(routine.registers.size());
    for (Write& write : m_registers[frame])
        std::tie(write.lanes, write.tick) = std::tuple(LaneMask(), 0);
    const std::uint64_t base = block.frame(frame).stackBase;
    m_local.resize(std::max(m_local.size(), base + routine.stackBytes));
    for (LaneMask& written : std::span(m_local).subspan(base, routine.stackBytes))
        written.remove(lanes);
}

void BlockHistory::record(Block& block, const Op& op, const LaneMask& lanes) {
    ++m_ticks;
    auto& registers = m_registers[block.activeFrame()];
    for (const RegisterId id : op.results) {
        const bool copiesNothing = op.rule && isMove(op.rule) && registers[op.sources[0]].tick == 0 &&
                                   contains(block.routineOf(block.activeFrame()).readBeforeWritten, op.sources[0]);
        if (copiesNothing)
            continue;
        registers[id].lanes.add(lanes);
        registers[id].laneTicks.resize(block.shape().lanes);
        forEachLane(lanes,
                    [ticks = registers[id].laneTicks.data(), now = m_ticks](unsigned lane) { ticks[lane] = now; });
        registers[id].tick = m_ticks;
    }
    if (op.accessBytes == 0 || op.access == Access::Read || !lanes.any())
        return;
    m_addresses.read(block, op, lanes.warps());
    if (windowHolding(m_addresses[lanes.first()]) != kGlobalMemory || m_addresses.differences(lanes) >= kSlotSize)
        lanes.forEach([&](unsigned lane) { touch({lane, m_addresses[lane], op.accessBytes, op.access}); });
}

void BlockHistory::touch(const Touch& touch) {
    for (std::uint64_t address = touch.address; touch.access != Access::Read && address - touch.address < touch.bytes;
         ++address) {
        if (const std::uint64_t offset = address - startOf(Window::Shared) - kSharedStart; offset < m_shared.size())
            m_shared[offset] = true;
        else if (address - startOf(Window::Local) < m_local.size())
            m_local[address - startOf(Window::Local)].insert(touch.lane);
    }
}

std::vector<WarpPlace> placesOf(const Block& block, const Op& op, unsigned warp) {
    std::vector<WarpPlace> places;
    for (const Block::Group& group : block.groups()) {
        const bool waits = group.wait >= Block::Wait::Barrier;
        if (group.lanes[warp] != 0)
            places.push_back({group.frame, &block.routineOf(group.frame).ops[group.pc - (waits ? 1 : 0)],
                              group.lanes[warp], group.wait});
    }
    std::ranges::sort(places, {}, [&](const WarpPlace& place) {
        return std::tuple(place.wait, Block::kMaxCallDepth - block.callChain(place.frame, *place.op).size(),
                          place.op->serial);
    });
    if ((block.activeWarps() >> warp & 1) != 0)
        places.insert(places.begin(), {block.activeFrame(), &op, block.activeIn(warp), Block::Wait::Ready});
    return places;
}

} // namespace kpad::analysis
