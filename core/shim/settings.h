#pragma once

#include "core/trace/events.h"
#include "core/trace/shim_settings.h"

#include <cstdio>

namespace kpad::shim {

/// Read once, and never destroyed: a program may still call while it exits.
inline const ShimSettings& settings() {
    static const auto* const read = [] {
        try {
            return new ShimSettings(ShimSettings::fromEnvironment());
        } catch (const Error& error) {
            std::fprintf(stderr, "kpad: %s\n", error.what());
            return new ShimSettings;
        }
    }();
    return *read;
}

inline void emit(const trace::Event& event) {
    trace::append(settings().traceFile, event);
}

} // namespace kpad::shim
