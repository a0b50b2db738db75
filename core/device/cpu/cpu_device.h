#pragma once

#include "core/device/device.h"
#include "core/engine/routine.h"

namespace kpad {

/// The CPU engine as a device. It works in the buffers' output memory, so a download copies nothing.
std::unique_ptr<Device> makeCpuDevice(engine::EngineOptions options = {});

} // namespace kpad
