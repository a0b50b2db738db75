#pragma once

#include "core/inspect/assembly.h"

namespace kpad::inspect {

struct RegisterUse {
    std::size_t offset = 0;
    std::size_t length = 0;
    bool isWrite = false;
};

/// Where a register stands in a line that shows the statement. In SASS that may be a wide operand which begins lower.
std::vector<RegisterUse> findRegisterUses(const Statement& statement, std::string_view line, const std::string& name);

/// "%r5: 2 writes, 7 reads"
std::string describeRegister(const Routine& routine, const std::string& name);

/// The word that a position is in or just after.
std::string_view wordAround(std::string_view text, std::size_t position);

} // namespace kpad::inspect
