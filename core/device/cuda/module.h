#pragma once

#include "core/compile/program.h"
#include "core/device/cuda/driver.h"

namespace kpad::cuda {

/// Loads compiled code into the current context, and first links it if it is relocatable.
Owned<CUmodule> loadModule(const DeviceCode& code);

} // namespace kpad::cuda
