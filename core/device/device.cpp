#include "core/device/device.h"

#include "core/base/text.h"
#include "core/device/cpu/cpu_device.h"
#include "core/device/cuda/cuda_device.h"
#include "core/platform/host.h"

namespace kpad {

DeviceInfo cpuDeviceInfo() {
    // The system and our own processes need some. In the rest each buffer is held twice: as it was configured, and
    // as the kernels leave it.
    const std::uint64_t memory = physicalMemoryBytes();
    const std::uint64_t room = memory - std::min<std::uint64_t>(memory / 8, 4ULL << 30);
    return {.id = std::string(kCpuDeviceId), .name = "CPU engine", .limits = {.memoryBytes = room / 2}};
}

DeviceList listDevices() {
    DeviceList list;
    try {
        list.devices = cuda::listGpus();
    } catch (const Error& error) {
        list.whyNoGpu = error.what();
    }
    list.devices.push_back(cpuDeviceInfo());
    return list;
}

std::unique_ptr<Device> openDevice(const std::string& id) {
    if (id == kCpuDeviceId)
        return makeCpuDevice();
    const auto ordinal = id.starts_with(cuda::kIdPrefix) ? parseCount(id.substr(cuda::kIdPrefix.size())) : std::nullopt;
    if (!ordinal)
        throw unavailable("There is no device '{}'.", excerpt(id));
    return cuda::makeDevice(static_cast<int>(*ordinal));
}

} // namespace kpad
