#pragma once

#include "core/inspect/assembly.h"
#include "core/ptx/glossary.h"

namespace kpad::inspect {

using ptx::Glossary;

const Glossary& glossaryOf(Language language);

/// A part of an instruction, and what it means.
struct Gloss {
    std::string word;
    std::string meaning;
};

/// The opcode, each modifier, the guard, and the special registers and float constants among the operands.
std::vector<Gloss> explain(const Statement& statement, Language language);

} // namespace kpad::inspect
