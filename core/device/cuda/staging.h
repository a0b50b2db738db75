#pragma once

#include "core/device/cuda/driver.h"

#include <array>
#include <span>

namespace kpad::cuda {

/// Copies between ordinary host memory and the device through two pinned buffers, so that the host fills or drains
/// one while the other is in flight.
class Staging {
public:
    explicit Staging(CUstream stream);

    /// Returns once `from` may change; the copy ends in the stream's order.
    void toDevice(CUdeviceptr to, std::span<const std::byte> from);
    /// Returns once `to` is filled.
    void toHost(std::span<std::byte> to, CUdeviceptr from);

private:
    struct Slot {
        Owned<std::byte*> memory;
        Owned<CUevent> idle;
    };

    CUstream m_stream;
    std::array<Slot, 2> m_slots;
    std::size_t m_turn = 0;
};

} // namespace kpad::cuda
