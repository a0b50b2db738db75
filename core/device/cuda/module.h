#pragma once

#include "core/device/cuda/driver.h"
#include "core/program/program.h"

#include <set>

namespace kpad::cuda {

/// Loads compiled code into the current context, and first links it if it is relocatable.
Owned<CUmodule> loadModule(const DeviceCode& code);

/// For PTX that was changed after its cubin was made. The kernels get no more registers than the greediest of them has
/// in the cubin. Null if the driver cannot compile it.
Owned<CUmodule> loadModuleFromPtx(DeviceCode code, const std::set<std::string>& kernels);

} // namespace kpad::cuda
