#include "core/engine/instruction_table.h"
#include "core/engine/optimizer.h"

namespace kpad::engine {
namespace {

bool scalesIndex(const Op& op) {
    static const std::array kRules{findInstruction("mad.wide.s32").form->rule,
                                   findInstruction("mad.wide.u32").form->rule};
    return op.effect == Effect::None && contains(kRules, op.rule);
}

/// Renames the registers whose values never leave a basic block.
class Temporaries {
public:
    explicit Temporaries(Routine& routine)
        : m_routine(routine), m_isTemporary(routine.registers.size()), m_values(routine.registers.size()) {
        // A register that no op writes is a preset, or the prologue's.
        for (const Op& op : routine.ops)
            for (const RegisterId id : op.results)
                m_isTemporary[id] = routine.registers[id].liveIndex < 0;
        // Only the simplest ops are known to treat their results as wholly new, and to allow any overlap with sources.
        for (const Op& op : routine.ops)
            if (op.guard != kNoRegister || (op.effect != Effect::None && op.effect != Effect::Load))
                for (const RegisterId id : op.results)
                    m_isTemporary[id] = false;
    }

    /// Goes backwards, so that a value is met at its last use and ends at its definition.
    void renameIn(std::span<Op> block) {
        for (std::size_t pc = block.size(); pc-- > 0;) {
            Op& op = block[pc];
            if (op.effect == Effect::Load && op.results.size() == 1 && op.polling == 0 &&
                m_isTemporary[op.results[0]]) {
                const Value& value = m_values[op.results[0]];
                op.lends = value.uses == 1 && value.isReadByRule && value.storesAfter == m_stores;
            }
            if (pc + 1 < block.size() && scalesIndex(op) && m_isTemporary[op.results[0]]) {
                const Op& next = block[pc + 1];
                const Value& value = m_values[op.results[0]];
                op.lends = value.uses == 1 && next.effect != Effect::None && next.effect != Effect::Any &&
                           next.sources[0] == value.home;
            }
            endResults(op);
            m_stores += op.effect == Effect::None || op.effect == Effect::Load ? 0 : 1;
            for (RegisterId& id : op.sources)
                use(id, op.effect == Effect::None && !op.lends);
            if (op.guard != kNoRegister)
                use(op.guard, false);
        }
    }

private:
    struct Value {
        RegisterId home = kNoRegister;
        unsigned uses = 0;
        bool isReadByRule = false;
        std::size_t storesAfter = 0;
    };

    void endResults(Op& op) {
        for (const RegisterId id : op.results)
            if (m_isTemporary[id])
                homeOf(id);
        const std::vector<RegisterId> named = op.results;
        for (RegisterId& id : op.results)
            id = m_isTemporary[id] ? m_values[id].home : id;
        for (const RegisterId id : named)
            if (const RegisterId home = std::exchange(m_values[id], {}).home; home != kNoRegister)
                m_free[m_routine.registers[id].isWide ? 1 : 0].push_back(home);
    }

    void use(RegisterId& id, bool isByRule) {
        if (!m_isTemporary[id])
            return;
        Value& value = m_values[id];
        id = homeOf(id);
        ++value.uses;
        value.isReadByRule = isByRule;
        value.storesAfter = m_stores;
    }

    RegisterId homeOf(RegisterId id) {
        RegisterId& home = m_values[id].home;
        const bool isWide = m_routine.registers[id].isWide;
        std::vector<RegisterId>& free = m_free[isWide ? 1 : 0];
        if (home == kNoRegister && free.empty()) {
            home = static_cast<RegisterId>(m_routine.registers.size());
            m_routine.registers.push_back({.isWide = isWide});
        } else if (home == kNoRegister) {
            home = free.back();
            free.pop_back();
        }
        return home;
    }

    Routine& m_routine;
    std::vector<bool> m_isTemporary;
    std::vector<Value> m_values;
    std::array<std::vector<RegisterId>, 2> m_free;
    std::size_t m_stores = 0; ///< The ops met so far that may write memory.
};

/// Numbers the registers that are still named from zero, so that the others take no storage.
void dropUnusedRegisters(Routine& routine) {
    std::vector<Register> kept;
    std::vector<RegisterId> newId(routine.registers.size(), kNoRegister);
    const auto renumber = [&](RegisterId& id) {
        if (id == kNoRegister)
            return;
        if (newId[id] == kNoRegister) {
            newId[id] = static_cast<RegisterId>(kept.size());
            kept.push_back(routine.registers[id]);
        }
        id = newId[id];
    };
    for (std::vector<Op>* ops : {&routine.ops, &routine.prologue}) {
        for (Op& op : *ops) {
            std::ranges::for_each(op.results, renumber);
            std::ranges::for_each(op.sources, renumber);
            renumber(op.guard);
        }
    }
    for (Preset& preset : routine.presets)
        renumber(preset.id);
    std::ranges::for_each(routine.readBeforeWritten, renumber);
    routine.registers = std::move(kept);
}

} // namespace

void reuseTemporaries(Routine& routine) {
    Temporaries temporaries(routine);
    for (std::size_t block = 0; block + 1 < routine.blockStarts.size(); ++block)
        temporaries.renameIn(
            std::span(routine.ops)
                .subspan(routine.blockStarts[block], routine.blockStarts[block + 1] - routine.blockStarts[block]));
    dropUnusedRegisters(routine);
}

} // namespace kpad::engine
