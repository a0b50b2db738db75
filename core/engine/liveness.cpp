#include "core/engine/optimizer.h"

namespace kpad::engine {
namespace {

class Liveness {
public:
    explicit Liveness(Routine& routine)
        : m_routine(routine), m_ops(routine.ops), m_isWritten(routine.registers.size()) {
        findBlocks();
        numberRegisters();
    }

    void solve() {
        m_routine.liveSets.assign(blockCount() * m_words + 1, 0);
        for (const std::size_t block : m_blockOf)
            m_routine.liveSetOffsets.push_back(block * m_words);
        for (bool changed = true; std::exchange(changed, false);)
            for (std::size_t block = blockCount(); block-- > 0;)
                changed = update(block) || changed;
        for (RegisterId id = 0; id < m_routine.registers.size(); ++id)
            if (const std::int32_t index = m_routine.registers[id].liveIndex;
                index >= 0 && (liveIn(0)[index / 64] >> (index % 64) & 1) != 0)
                m_routine.readBeforeWritten.push_back(id);
    }

private:
    std::size_t blockCount() const { return m_starts.size() - 1; }
    std::uint64_t* liveIn(std::size_t block) { return m_routine.liveSets.data() + block * m_words; }

    /// A basic block starts wherever lanes can wait: at a branch's target, and on both sides of an op that may pause.
    void findBlocks() {
        std::vector<bool> starts(m_ops.size() + 1);
        starts[0] = true;
        for (std::size_t pc = 0; pc < m_ops.size(); ++pc) {
            starts[pc] = starts[pc] || m_ops[pc].flow == Flow::Pause;
            starts[pc + 1] = starts[pc + 1] || m_ops[pc].flow != Flow::Next;
            for (const std::uint32_t target : m_ops[pc].targets)
                starts[target] = true;
            for (const RegisterId id : m_ops[pc].results)
                m_isWritten[id] = true;
        }
        for (std::size_t pc = 0; pc < m_ops.size(); ++pc) {
            if (starts[pc])
                m_starts.push_back(pc);
            m_blockOf.push_back(m_starts.size() - 1);
        }
        m_starts.push_back(m_ops.size());
        m_routine.blockStarts = m_starts;
    }

    template <class Visit>
    void forEachUse(const Op& op, const Visit& visit) const {
        std::ranges::for_each(op.sources, visit);
        if (op.guard != kNoRegister)
            visit(op.guard);
    }

    /// Only a register that some block reads before writing needs a bit.
    void numberRegisters() {
        std::vector<std::size_t> lastDefinedIn(m_routine.registers.size(), SIZE_MAX);
        std::int32_t count = 0;
        for (std::size_t pc = 0; pc < m_ops.size(); ++pc) {
            forEachUse(m_ops[pc], [&](RegisterId id) {
                if (m_isWritten[id] && lastDefinedIn[id] != m_blockOf[pc] && m_routine.registers[id].liveIndex < 0)
                    m_routine.registers[id].liveIndex = count++;
            });
            for (const RegisterId id : m_ops[pc].results)
                if (m_ops[pc].guard == kNoRegister)
                    lastDefinedIn[id] = m_blockOf[pc];
        }
        for (Register& reg : m_routine.registers)
            if (reg.liveIndex >= 0)
                reg.protectionBit =
                    static_cast<std::uint8_t>(std::min<std::int32_t>(reg.liveIndex, Register::kSharedProtectionBit));
        m_words = ceilDiv(static_cast<std::uint64_t>(count), 64);
    }

    bool update(std::size_t block) {
        m_live.assign(m_words, 0);
        const auto include = [&](std::size_t successor) {
            std::transform(m_live.begin(), m_live.end(), liveIn(successor), m_live.begin(), std::bit_or());
        };
        const auto mark = [&](RegisterId id, bool isLive) {
            if (const std::int32_t index = m_routine.registers[id].liveIndex; index >= 0) {
                std::uint64_t& word = m_live[static_cast<std::size_t>(index / 64)];
                word = isLive ? word | 1ULL << (index % 64) : word & ~(1ULL << (index % 64));
            }
        };
        const Op& last = m_ops[m_starts[block + 1] - 1];
        if (last.guard != kNoRegister || last.flow == Flow::Next || last.flow == Flow::Pause)
            include(block + 1);
        for (const std::uint32_t target : last.targets)
            include(m_blockOf[target]);
        for (std::size_t pc = m_starts[block + 1]; pc-- > m_starts[block];) {
            for (const RegisterId id : m_ops[pc].results)
                if (m_ops[pc].guard == kNoRegister)
                    mark(id, false);
            forEachUse(m_ops[pc], [&](RegisterId id) { mark(id, true); });
        }
        const bool changed = !std::equal(m_live.begin(), m_live.end(), liveIn(block));
        std::ranges::copy(m_live, liveIn(block));
        return changed;
    }

    Routine& m_routine;
    const std::vector<Op>& m_ops;
    std::vector<bool> m_isWritten;
    std::vector<std::size_t> m_starts;
    std::vector<std::size_t> m_blockOf;
    std::size_t m_words = 0;
    std::vector<std::uint64_t> m_live;
};

} // namespace

void computeLiveness(Routine& routine) {
    Liveness(routine).solve();
}

} // namespace kpad::engine
