#pragma once

#include "core/program/program.h"
#include <climits>

namespace kpad {

/// The lines of a PTX text between two of its labels.
struct PtxRange {
    int from = 0;
    int to = INT_MAX;

    bool holds(int ptxLine) const { return from < ptxLine && ptxLine < to; }
};

/// A variable or a parameter of the source, and where the PTX keeps it.
struct SourceVariable {
    struct Place {
        PtxRange range;
        std::string name; ///< Of a register, or of the PTX variable that holds it at `offset`.
        bool isRegister = false;
        std::uint64_t offset = 0;
    };

    std::string name;
    Field type;
    std::optional<PtxRange> scope; ///< None outside a function.
    std::vector<Place> places;
};

struct InlinedCall {
    PtxRange range;
    int file = 0; ///< As .file numbers them.
    int line = 0;
};

/// What the DWARF in the PTX of a -G build says. Whatever encloses another entry comes before it.
struct DebugMap {
    std::vector<SourceVariable> variables;
    std::vector<InlinedCall> calls;
};

/// PTX without DWARF gives nothing.
DebugMap readDebugMap(std::string_view ptx);

} // namespace kpad
