#pragma once

#include "core/engine/block.h"

namespace kpad::engine {

/// As LaneMask::forEach, with a loop that the compiler can vectorise for each whole warp.
template <class Visit>
[[gnu::always_inline]] inline void forEachLane(const LaneMask& lanes, const Visit& visit) {
    for (const unsigned warp : BitsOf(lanes.warps())) {
        const std::size_t first = std::size_t{warp} * kWarpSize;
        if (lanes[warp] == kFullWarp)
            for (std::size_t lane = first; lane < first + kWarpSize; ++lane)
                visit(static_cast<unsigned>(lane));
        else
            for (const unsigned lane : BitsOf(lanes[warp]))
                visit(warp * kWarpSize + lane);
    }
}

constexpr Window windowHolding(std::uint64_t address) {
    return static_cast<Window>(std::min(address, startOf(Window::Count)) >> kSlotShift);
}

/// Global memory lies past the windows.
constexpr Window kGlobalMemory = Window::Count;

/// The generic addresses that a load, a store or an atomic is about to touch.
class LaneAddresses {
public:
    void read(Block& block, const Op& op, std::uint32_t warps) {
        Register& base = block.reg(op.sources[0]);
        const LaneSource& source = block.registers().read(base);
        for (const unsigned warp : BitsOf(warps))
            base.isWide ? convert(source.warp<std::uint64_t>(warp), op.address, warp)
                        : convert(source.warp<std::uint32_t>(warp), op.address, warp);
    }

    std::uint64_t operator[](unsigned lane) const { return m_addresses[lane]; }
    const std::uint64_t* warp(unsigned index) const { return &m_addresses[std::size_t{index} * kWarpSize]; }

    /// The bits in which some lane's address differs from the first one's.
    std::uint64_t differences(const LaneMask& lanes) const {
        const std::uint64_t first = m_addresses[lanes.first()];
        std::uint64_t bits = 0;
        forEachLane(lanes, [&](unsigned lane) { bits |= m_addresses[lane] ^ first; });
        return bits;
    }

    /// Calls visit(lanes) for the lanes that point into each buffer or window.
    template <class Visit>
    void forEachSlot(const LaneMask& lanes, const Visit& visit) const {
        if (differences(lanes) < kSlotSize) {
            visit(lanes);
            return;
        }
        for (LaneMask left = lanes; left.any();) {
            const std::uint64_t first = m_addresses[left.first()];
            LaneMask part;
            left.forEach([&](unsigned lane) {
                if ((m_addresses[lane] ^ first) < kSlotSize)
                    part.insert(lane);
            });
            visit(part);
            left.remove(part);
        }
    }

private:
    template <class T>
    void convert(const T* __restrict from, const Addressing addressing, unsigned warp) {
        std::uint64_t* __restrict to = &m_addresses[std::size_t{warp} * kWarpSize];
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            to[lane] = addressing(from[lane]);
    }

    std::array<std::uint64_t, kMaxLanes> m_addresses{};
};

} // namespace kpad::engine
