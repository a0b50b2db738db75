#pragma once

#include "core/device/device.h"

namespace kpad::cuda {

constexpr std::string_view kIdPrefix = "cuda:";

/// Throws an error that says why, if there is none.
std::vector<DeviceInfo> listGpus();

/// Must be used only on the thread that made it.
std::unique_ptr<Device> makeDevice(int ordinal);

/// Finds the driver's report of a failed assert in what a kernel printed, and takes all such lines out of it.
std::optional<engine::Fault> takeFailedAssertion(std::string& printed);

} // namespace kpad::cuda
