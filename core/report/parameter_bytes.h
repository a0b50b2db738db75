#pragma once

#include "core/config/plan.h"
#include "core/program/program.h"

namespace kpad {

/// Four bytes of a launch's parameter block.
struct ParameterWord {
    std::uint64_t offset = 0;
    std::string bits;   ///< "0x00000400", or question marks where only the device knows.
    std::string fields; ///< "n = 1024"; empty for padding.
};

std::vector<ParameterWord> parameterWords(const Plan& plan, const PlannedLaunch& launch, const Program& program);

/// The words of each launch, as lines of text.
std::string parameterListing(const Plan& plan, const Program& program);

} // namespace kpad
