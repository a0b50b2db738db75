#pragma once

#include "core/analysis/counters.h"

#include <string>

namespace kpad {

struct CounterCell {
    std::string text; ///< Empty if there is nothing to say.
    bool showsWaste = false;
};

std::vector<std::string_view> counterHeadings();
/// One under each heading.
std::vector<CounterCell> counterCells(const analysis::Counters& counters);
/// The counters in sentences, one a line.
std::string describeCounters(const analysis::Counters& counters);

} // namespace kpad
