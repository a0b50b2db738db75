#include "core/engine/lowering.h"
#include "core/engine/optimizer.h"

#include <numeric>

namespace kpad::engine {

// A register with one definition has that value wherever it is defined at all, so dominance need not be checked.
void hoistInvariants(Routine& routine) {
    enum class Constancy : std::uint8_t { None, Block, Launch };
    std::vector<unsigned> definitions(routine.registers.size());
    for (const Op& op : routine.ops)
        for (const RegisterId id : op.results)
            ++definitions[id];
    std::vector<Constancy> constancy(routine.registers.size());
    for (const Preset& preset : routine.presets)
        constancy[preset.id] = preset.scope == Preset::Scope::Launch ? Constancy::Launch : Constancy::Block;
    std::vector<RegisterId> replacement(routine.registers.size());
    std::iota(replacement.begin(), replacement.end(), 0);
    const auto substitute = [&](Op& op) {
        for (RegisterId& id : op.sources)
            id = replacement[id];
        op.guard = op.guard == kNoRegister ? kNoRegister : replacement[op.guard];
    };

    std::vector<bool> isRemoved;
    for (Op& op : routine.ops) {
        substitute(op);
        const bool isMovable = op.effect == Effect::None && op.guard == kNoRegister && definitions[op.results[0]] == 1;
        const bool isCopy = isMovable && isMove(op.rule) && constancy[op.sources[0]] != Constancy::None;
        const bool isInvariant = isMovable && std::ranges::all_of(op.sources, [&](RegisterId id) {
                                     return constancy[id] == Constancy::Launch;
                                 });
        if (isCopy) {
            replacement[op.results[0]] = op.sources[0];
        } else if (isInvariant) {
            constancy[op.results[0]] = Constancy::Launch;
            routine.prologue.push_back(op);
        }
        isRemoved.push_back(isCopy || isInvariant);
    }
    removeOps(routine, isRemoved);
    std::ranges::for_each(routine.ops, substitute); // For a use that stands before its definition.
}

} // namespace kpad::engine
