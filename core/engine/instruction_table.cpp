#include "core/engine/instruction_table.h"

#include "core/support/text.h"

namespace kpad::engine {
namespace {

using Words = std::vector<std::string_view>;

struct IndexedRow {
    const InstructionDef* row;
    Words required;
    Words optional;

    bool allows(std::string_view modifier) const {
        return contains(required, modifier) || std::ranges::any_of(optional, [modifier](std::string_view pattern) {
                   return pattern.ends_with('*') ? modifier.starts_with(pattern.substr(0, pattern.size() - 1))
                                                 : modifier == pattern;
               });
    }
};

const std::multimap<std::string_view, IndexedRow>& rowsByOpcode() {
    static const auto index = [] {
        std::multimap<std::string_view, IndexedRow> rows;
        for (const InstructionFamily& family : instructionTable()) {
            for (const InstructionDef& row : family.rows) {
                const Words words = split(row.name, '.');
                rows.emplace(words.front(),
                             IndexedRow{&row, {words.begin() + 1, words.end()}, split(row.optional, ' ')});
            }
        }
        return rows;
    }();
    return index;
}

} // namespace

const std::vector<InstructionFamily>& instructionTable() {
    static const std::vector<InstructionFamily> table{
        {"Integer arithmetic", integerInstructions()},
        {"Bits and logic", bitInstructions()},
        {"Floating point", floatInstructions()},
        {"Comparison and selection", comparisonInstructions()},
        {"Conversion", conversionInstructions()},
        {"Moving data", movementInstructions()},
        {"Textures and surfaces", textureInstructions()},
        {"Atomics and fences", atomicInstructions()},
        {"Control flow", controlInstructions()},
        {"Barriers and warp collectives", synchronizationInstructions()},
        {"Video", videoInstructions()},
        {"Asynchronous copies and their barriers", asynchronousInstructions()},
        {"Matrices in a warp", warpMatrixInstructions()},
        {"Matrices in a warpgroup", warpgroupMatrixInstructions()},
    };
    return table;
}

bool isKindOfInstruction(std::string_view kind) {
    const Words words = split(kind, '.');
    if (words.empty())
        return false;
    const auto [first, last] = rowsByOpcode().equal_range(words.front());
    return std::any_of(first, last, [&](const auto& entry) {
        return std::ranges::all_of(std::span(words).subspan(1),
                                   [&](auto word) { return ptx::parseType(word) || entry.second.allows(word); });
    });
}

InstructionMatch findInstruction(std::string_view mnemonic) {
    const Words words = split(mnemonic, '.');
    InstructionMatch match;
    Words modifiers;
    for (const std::string_view word : std::span(words).subspan(1)) {
        if (const auto type = ptx::parseType(word))
            match.types.push_back(*type);
        else
            modifiers.push_back(word);
    }
    const auto [first, last] = rowsByOpcode().equal_range(words.front());
    for (auto entry = first; entry != last; ++entry) {
        const IndexedRow& candidate = entry->second;
        const Forms& forms = candidate.row->forms;
        const auto form = std::ranges::find(forms, match.types, &Form::types);
        if ((forms.empty() || form != forms.end()) &&
            std::ranges::all_of(candidate.required, [&](auto word) { return contains(modifiers, word); }) &&
            std::ranges::all_of(modifiers, [&](auto word) { return candidate.allows(word); })) {
            match.row = candidate.row;
            match.form = forms.empty() ? nullptr : &*form;
            break;
        }
    }
    return match;
}

} // namespace kpad::engine
