#pragma once

#include "core/device/cuda/driver.h"
#include "core/device/cuda/staging.h"
#include "core/device/device.h"

namespace kpad::cuda {

/// A buffer between two zones of a known pattern. A small overrun faults on no GPU, but shows in these.
class GuardedMemory {
public:
    explicit GuardedMemory(const HostBuffer& buffer);

    CUdeviceptr address() const { return m_memory.address() + kZoneBytes; }
    void fillZones(CUstream stream) const;
    /// Throws a fault that names the nearest element which was written in a zone.
    void checkZones(Staging& staging, const HostBuffer& buffer) const;

private:
    static constexpr std::size_t kZoneBytes = 4096;

    DeviceMemory m_memory;
    std::size_t m_size;
};

} // namespace kpad::cuda
