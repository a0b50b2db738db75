// Every symbol of the Driver API, with a stub for each that no other file defines. It must not see cuda.h, which
// declares them with their real parameters.
#include "core/shim/api/entry_points.h"

#define KPAD_ALIAS(symbol, base, version) extern "C" int symbol();
#define KPAD_ENTRY(symbol, base, version)                                                                              \
    extern "C" __attribute__((weak)) int symbol() {                                                                    \
        return kpad::shim::refuseEntryPoint(#symbol);                                                                  \
    }
#include "entry_points.inc"
#undef KPAD_ALIAS
#undef KPAD_ENTRY

namespace kpad::shim {

std::span<const EntryPoint> entryPoints() {
#define KPAD_ENTRY(symbol, base, version) {#symbol, base, version, symbol},
#define KPAD_ALIAS KPAD_ENTRY
    static constexpr EntryPoint kAll[] = {
#include "entry_points.inc"
    };
    return kAll;
}

} // namespace kpad::shim
