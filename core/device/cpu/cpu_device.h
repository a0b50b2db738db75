#pragma once

#include "core/device/device.h"
#include "core/engine/observer.h"
#include "core/engine/routine.h"

namespace kpad {

/// The CPU engine as a device. It works in the buffers' output memory, so a download copies nothing.
/// What kernels print under an observer is dropped, as an ordinary run has shown it.
std::unique_ptr<Device> makeCpuDevice(engine::EngineOptions options = {}, engine::LaunchObserver* observer = nullptr);

} // namespace kpad
