#pragma once

#include "core/session/kernel_session.h"
#include <fmt/ranges.h>

// The texts of exported programs. A buffer that is not all zeros is read from STEM.NAME.input.bin, and an output is
// held against STEM.NAME.expected.bin.
namespace kpad::exporting {

struct Job {
    const Ran& run;
    std::string stem; ///< Letters, digits and underscores.

    const Plan& plan() const { return *run.plan; }
    bool isUsers(std::size_t buffer) const { return plan().buffers[buffer].symbol.empty(); }
    bool hasInputFile(std::size_t buffer) const;
    bool isChecked(std::size_t buffer) const { return isUsers(buffer) && isAnimated(plan(), buffer); }
    Tolerance toleranceOf(std::size_t buffer) const { return run.outcome->toleranceOf(buffer); }
    /// "k.x.input.bin"
    std::string fileOf(std::size_t buffer, std::string_view role) const;
};

/// One parameter of a launch, or the value of a variable.
struct Argument {
    std::string name;
    std::optional<ElementType> scalar; ///< Set for a finite number.
    PackedBytes value;                 ///< With its uses counted from its own start.

    bool isPointer() const { return value.bytes.size() == 8 && value.uses.size() == 1 && value.uses[0].copyBytes == 0; }
    std::string hex() const;
};

std::vector<Argument> argumentsOf(const Job& job, const PlannedLaunch& launch);

std::string cudaProgram(const Job& job);
std::string pythonScript(const Job& job);

} // namespace kpad::exporting
