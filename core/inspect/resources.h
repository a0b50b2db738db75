#pragma once

#include "core/inspect/assembly.h"

namespace kpad::inspect {

/// One number about a kernel.
struct Figure {
    std::string name;
    std::uint64_t value = 0;
    bool isBytes = false;
    std::int64_t change = 0;

    bool isBlank() const { return value == 0 && change == 0; }
    std::string valueText() const;
    /// "+8", "-256 B", or empty.
    std::string changeText() const;
};

using Figures = std::vector<Figure>;

/// Registers, memory and spills.
Figures resourcesOf(const Kernel& kernel, const Assembly& ptx);

/// The instructions of a kernel and all that it calls, as written and not as run: "all", and then by kind.
Figures mixOf(const Assembly& assembly, const std::string& kernelSymbol);

/// Sets each figure's change.
void compare(Figures& figures, const Figures& earlier);

} // namespace kpad::inspect
