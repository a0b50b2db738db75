#include "core/analysis/profiler.h"

#include "core/analysis/lane_addresses.h"
#include "core/analysis/traffic.h"

namespace kpad::analysis {

/// What one host thread has seen of one op.
struct Tally {
    std::uint64_t executions = 0; ///< Of its instruction, by warps.
    std::uint64_t lanes = 0;      ///< The active ones in those.
    std::uint64_t branches = 0;   ///< The conditional ones.
    std::uint64_t divergentBranches = 0;
    Traffic globalLoads;
    Traffic globalStores;
    Traffic sharedLoads;
    Traffic sharedStores;
    std::uint64_t globalAtomics = 0; ///< By threads.
};

namespace {

template <auto... path>
std::uint64_t field(const Tally& tally) {
    return (tally.*....*path);
}

constexpr Counter kCounters[] = {
    {"executions", field<&Tally::executions>, "Executions"},
    {"active_lanes", field<&Tally::lanes>, "Lanes", "executions", false, "", true, "lanes"},
    {"branches", field<&Tally::branches>},
    {"divergent_branches", field<&Tally::divergentBranches>, "Divergent", "branches", true},
    {"global_load_requests", field<&Tally::globalLoads, &Traffic::requests>, "Requests", "global_load_requests"},
    {"global_load_sectors", field<&Tally::globalLoads, &Traffic::cost>, "Sectors", "global_load_requests", true,
     "global_load_ideal_sectors"},
    {"global_load_ideal_sectors", field<&Tally::globalLoads, &Traffic::ideal>, "Ideal", "global_load_requests"},
    {"global_load_bytes", field<&Tally::globalLoads, &Traffic::bytes>},
    {"global_store_requests", field<&Tally::globalStores, &Traffic::requests>, "Requests", "global_store_requests"},
    {"global_store_sectors", field<&Tally::globalStores, &Traffic::cost>, "Sectors", "global_store_requests", true,
     "global_store_ideal_sectors"},
    {"global_store_ideal_sectors", field<&Tally::globalStores, &Traffic::ideal>, "Ideal", "global_store_requests"},
    {"global_store_bytes", field<&Tally::globalStores, &Traffic::bytes>},
    {"global_atomics", field<&Tally::globalAtomics>},
    {"shared_load_requests", field<&Tally::sharedLoads, &Traffic::requests>, "Shared", "shared_load_requests"},
    {"shared_load_conflicts", field<&Tally::sharedLoads, &Traffic::cost>, "Conflicts", "shared_load_requests", true},
    {"shared_store_requests", field<&Tally::sharedStores, &Traffic::requests>, "Shared", "shared_store_requests"},
    {"shared_store_conflicts", field<&Tally::sharedStores, &Traffic::cost>, "Conflicts", "shared_store_requests", true},
};

class BlockProfiler final : public BlockObserver {
public:
    explicit BlockProfiler(Profiler& profiler) : m_profiler(profiler) {}
    BlockProfiler(const BlockProfiler&) = delete;
    BlockProfiler& operator=(const BlockProfiler&) = delete;

    ~BlockProfiler() override {
        for (std::uint32_t serial = 0; serial < m_tallies.size(); ++serial)
            if (const OpState& tally = m_tallies[serial]; tally.site)
                m_profiler.add(m_profiler.source().op(serial), *tally.site, tally,
                               tally.memory ? tally.memory->worst : std::nullopt);
    }

    void start(Block& block) override { m_tallies.resize(block.launch().kernel.opCount); }

    bool before(Block& block, const Op& op, const LaneMask& taken) override {
        if (m_touching)
            countTouches(block);
        OpState& tally = m_tallies[op.serial];
        if (!tally.site) [[unlikely]] {
            tally.site = m_profiler.source().site(block, op);
            tally.isCounted = m_profiler.source().beginsInstruction(op);
        }
        const auto warps = static_cast<unsigned>(std::popcount(block.activeWarps()));
        if (tally.isCounted) {
            tally.executions += warps;
            tally.lanes += block.isContiguous() ? block.endLane() - block.firstLane() : block.active().count();
        }
        if (op.flow == Flow::Branch && (op.guard != kNoRegister || !op.sources.empty())) {
            tally.branches += warps;
            for (const unsigned warp : BitsOf(taken.warps()))
                tally.divergentBranches +=
                    taken[warp] != block.activeIn(warp) || hasManyTargets(block, op, warp) ? 1 : 0;
        } else if (op.accessBytes != 0 && op.access != Access::Update && taken.any()) {
            countAccess(block, op, taken);
        } else if (op.accessBytes != 0 && op.address.window == 0 && taken.any()) {
            m_addresses.read(block, op, taken.warps());
            taken.forEach([&](unsigned lane) {
                tally.globalAtomics += windowHolding(m_addresses[lane]) == kGlobalMemory ? 1 : 0;
            });
        }
        return true;
    }

    /// An instruction with one address a lane counts as loads and stores do.
    void touch(Block& /*block*/, const Op& op, const Touch& touch) override {
        if (op.facts.memory != MemoryUse::ByLane)
            return;
        m_touching = &op;
        Touches& touches = m_touches[touch.access == Access::Read ? 0 : 1];
        touches.lanes.insert(touch.lane);
        touches.addresses[touch.lane] = touch.address;
        touches.bytes = std::max(touches.bytes, std::bit_ceil(static_cast<unsigned>(touch.bytes)));
    }

private:
    /// What is kept for an op that accesses memory.
    struct Memory {
        // While the addresses are linear in the thread index, their cost depends only on where in a sector they start.
        std::array<std::uint64_t, 3> steps{};
        LaneMask lanes;
        std::array<Traffic, kSectorBytes> byAlignment{};
        std::optional<WarpRequest> worst;
    };
    struct OpState : Tally {
        std::optional<std::uint32_t> site;
        bool isCounted = false;
        std::unique_ptr<Memory> memory;
    };
    struct Touches {
        LaneMask lanes;
        std::array<std::uint64_t, kMaxLanes> addresses;
        unsigned bytes = 0;
    };

    static bool hasManyTargets(Block& block, const Op& op, unsigned warp) {
        std::optional<std::uint32_t> previous;
        for (const unsigned lane : BitsOf(op.sources.empty() ? 0 : block.activeIn(warp))) {
            const std::uint32_t target =
                op.targets[block.valueAt(op.sources[0], warp * kWarpSize + lane) % op.targets.size()];
            if (std::exchange(previous, target).value_or(target) != target)
                return true;
        }
        return false;
    }

    Memory& memoryOf(const Op& op) {
        std::unique_ptr<Memory>& memory = m_tallies[op.serial].memory;
        return *(memory ? memory : memory = std::make_unique<Memory>());
    }

    Traffic& trafficOf(const Op& op, bool isShared, bool isStore) {
        Tally& counters = m_tallies[op.serial];
        return isShared ? (isStore ? counters.sharedStores : counters.sharedLoads)
                        : (isStore ? counters.globalStores : counters.globalLoads);
    }

    void countAccess(Block& block, const Op& op, const LaneMask& lanes) {
        const ptx::Space space = op.address.space;
        if (space != ptx::Space::Generic && space != ptx::Space::Global && space != ptx::Space::Shared)
            return;
        const bool isStore = op.access == Access::Write;
        const Register& base = block.reg(op.sources[0]);
        Memory& memory = memoryOf(op);
        Traffic& total = trafficOf(op, space == ptx::Space::Shared, isStore);
        // Neighbouring lanes at neighbouring words never conflict, whichever of them are active.
        if (space == ptx::Space::Shared && memory.worst && base.isAffine() && base.value.steps[0] == op.accessBytes &&
            block.shape().size[0] % kWarpSize == 0) {
            total.requests += static_cast<unsigned>(std::popcount(lanes.warps()));
            return;
        }
        Traffic* remembered = nullptr;
        if (base.isAffine() && space != ptx::Space::Generic) {
            if (memory.steps != base.value.steps || memory.lanes != lanes)
                std::tie(memory.steps, memory.lanes, memory.byAlignment) =
                    std::tuple(base.value.steps, lanes, decltype(memory.byAlignment)());
            remembered = &memory.byAlignment[base.value.base % kSectorBytes];
        }
        if (remembered && remembered->requests != 0) {
            total += *remembered;
            return;
        }
        const Traffic before = total;
        m_addresses.read(block, op, lanes.warps());
        for (const unsigned warp : BitsOf(lanes.warps()))
            countWarp(block, op, {.isStore = isStore, .bytes = op.accessBytes, .lanes = lanes[warp], .warp = warp},
                      m_addresses.warp(warp), space);
        if (remembered)
            *remembered = {total.requests - before.requests, total.cost - before.cost, total.ideal - before.ideal,
                           total.bytes - before.bytes};
    }

    void countTouches(Block& block) {
        const Op& op = *std::exchange(m_touching, nullptr);
        for (Touches& touches : m_touches) {
            for (const unsigned warp : BitsOf(touches.lanes.warps()))
                countWarp(block, op, {&touches == &m_touches[1], touches.bytes, touches.lanes[warp], warp},
                          &touches.addresses[std::size_t{warp} * kWarpSize], ptx::Space::Generic);
            touches.lanes = {};
            touches.bytes = 0;
        }
    }

    struct Request {
        bool isStore;
        unsigned bytes;
        std::uint32_t lanes;
        unsigned warp;
    };

    void countWarp(Block& block, const Op& op, const Request& request, const std::uint64_t* addresses,
                   ptx::Space space) {
        std::uint32_t shared = space == ptx::Space::Shared ? request.lanes : 0;
        std::uint32_t global = space == ptx::Space::Global ? request.lanes : 0;
        for (const unsigned lane : BitsOf(space == ptx::Space::Generic ? request.lanes : 0)) {
            shared |= windowHolding(addresses[lane]) == Window::Shared ? 1U << lane : 0;
            global |= windowHolding(addresses[lane]) == kGlobalMemory ? 1U << lane : 0;
        }
        for (const bool isShared : {false, true}) {
            const std::uint32_t lanes = isShared ? shared : global;
            if (lanes == 0)
                continue;
            Traffic traffic = (isShared ? sharedTraffic : globalTraffic)(addresses, lanes, request.bytes);
            traffic.bytes = isShared ? 0 : std::uint64_t{request.bytes} * static_cast<unsigned>(std::popcount(lanes));
            trafficOf(op, isShared, request.isStore) += traffic;
            std::optional<WarpRequest>& worst = memoryOf(op).worst;
            if (worst && std::pair(traffic.waste(), std::popcount(lanes)) <=
                             std::pair(worst->traffic.waste(), std::popcount(worst->lanes)))
                continue;
            worst = {.isShared = isShared,
                     .isStore = request.isStore,
                     .bytes = request.bytes,
                     .lanes = lanes,
                     .block = block.place().index,
                     .warp = request.warp,
                     .traffic = traffic};
            for (const unsigned lane : BitsOf(lanes)) {
                worst->addresses[lane] = addresses[lane];
                worst->elements[lane] = m_profiler.source().describe(block, addresses[lane]);
            }
        }
    }

    Profiler& m_profiler;
    std::vector<OpState> m_tallies;
    LaneAddresses m_addresses;
    const Op* m_touching = nullptr;
    std::array<Touches, 2> m_touches{}; ///< Reads, and writes.
};

/// The most waste, then the most lanes, then the first block: the same choice whichever host thread counted it.
bool isWorse(const WarpRequest& a, const WarpRequest& b) {
    return std::tuple(a.traffic.waste(), std::popcount(a.lanes), b.block[2], b.block[1], b.block[0]) >
           std::tuple(b.traffic.waste(), std::popcount(b.lanes), a.block[2], a.block[1], a.block[0]);
}

} // namespace

std::span<const Counter> counterTable() {
    return kCounters;
}

std::shared_ptr<BlockObserver> Profiler::follow() {
    return std::make_shared<BlockProfiler>(*this);
}

void Profiler::add(const Op& op, std::uint32_t site, const Tally& tally, const std::optional<WarpRequest>& worst) {
    const ptx::Instruction& instruction = *op.instruction;
    if (instruction.ptxLine == 0)
        return;
    const std::scoped_lock lock(m_mutex);
    InstructionProfile& profile = m_launches[launchInStep()][&instruction];
    if (profile.ptxLine == 0)
        profile = {instruction.ptxLine, instruction.mnemonic(), source().line(site), source().callersOf(op)};
    profile.counters.values.resize(std::size(kCounters));
    for (std::size_t i = 0; i < std::size(kCounters); ++i)
        profile.counters.values[i] += kCounters[i].read(tally);
    if (worst && (!profile.worst || isWorse(*worst, *profile.worst)))
        profile.worst = worst;
}

std::vector<LaunchProfile> Profiler::profiles() const {
    std::vector<LaunchProfile> all(launchesPerStep());
    for (const auto& [launch, instructions] : m_launches) {
        for (const auto& entry : instructions)
            all[launch].push_back(entry.second);
        std::ranges::stable_sort(all[launch], {}, &InstructionProfile::ptxLine);
    }
    return all;
}

} // namespace kpad::analysis
