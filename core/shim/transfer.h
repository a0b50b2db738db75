#pragma once

#include "core/shim/context.h"

// Copies and fills. Each is a box of bytes, of which one row is the usual case.
namespace kpad::shim {

struct Fill {
    CUdeviceptr address = 0;
    std::uint32_t value = 0;
    std::size_t elementBytes = 1;
    std::size_t width = 0; ///< In elements.
    std::size_t height = 1;
    std::size_t pitch = 0;

    /// On the host; null if there is nothing to fill. Refuses a box that leaves its allocation.
    std::byte* start() const;
};

enum class Completion : std::uint8_t { Now, InOrder };

/// Refuses a box that leaves its allocation. A copy from or to pageable memory always completes before it returns.
void submitCopy(const CUDA_MEMCPY3D& copy, Stream& stream, Completion completion);
void submitFill(const Fill& fill, Stream& stream);

} // namespace kpad::shim
