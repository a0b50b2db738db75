#pragma once

#include "core/workbench/driver_link.h"

#include <cstdio>

namespace kpad::driver {

/// Read once, and never destroyed: a program may still call while it exits.
inline const DriverSettings& settings() {
    static const auto* const read = [] {
        try {
            return new DriverSettings(DriverSettings::fromEnvironment());
        } catch (const Error& error) {
            std::fprintf(stderr, "kpad: %s\n", error.what());
            return new DriverSettings;
        }
    }();
    return *read;
}

} // namespace kpad::driver
