#pragma once

#include "core/inspect/assembly.h"

namespace kpad::inspect {

/// What the optimised PTX and ptxas's figures prove to be slow, by line.
struct Hint {
    std::string kind; ///< "local-array", "spill", "double" or "division".
    std::string kernelSymbol;
    SourceLine place;
    std::string message;

    Diagnostic diagnostic() const { return {Diagnostic::Severity::Note, place.file, place.line, 0, message}; }
};

std::vector<Hint> findHints(const Program& program, const Assembly& ptx);

} // namespace kpad::inspect
