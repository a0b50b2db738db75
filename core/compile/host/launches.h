#pragma once

#include "core/compile/host/declarations.h"
#include "core/program/program.h"

namespace kpad::host {

struct HostLaunch {
    std::string kernel; ///< With its namespaces, and with its arguments if it is a template.
    StatedLaunch stated;
};

/// The launches and the template instances that host code asks for, found by following its calls in the order in
/// which they are written. Every branch that is compiled is taken.
std::vector<HostLaunch> findLaunches(const std::vector<Declaration>& declarations);

} // namespace kpad::host
