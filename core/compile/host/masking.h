#pragma once

#include "core/compile/host/selection.h"

namespace kpad::host {

/// A unit's files with all that is not selected overwritten by spaces, so that lines and columns stay as they are.
struct MaskedUnit {
    std::string source;
    std::map<std::string, std::string> headers; ///< By their whole paths.
    HostRanges hostRanges;
};

MaskedUnit mask(const Unit& unit, const Selection& selection);

/// What must go before the source, in place of the headers that it cannot have.
struct Prelude {
    std::string text;
    std::set<std::string> suppliedNames;
};

Prelude preludeFor(const Selection& selection, const Environment& environment);

} // namespace kpad::host
