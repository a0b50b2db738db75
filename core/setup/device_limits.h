#pragma once

#include "core/compile/program.h"
#include "core/setup/plan.h"

namespace kpad {

struct DeviceLimits {
    std::string owner; ///< Whose limits they are, for messages: "NVIDIA H100" or "sm_80".
    std::uint64_t threadsPerBlock = 1024;
    Dim3 block{1024, 1024, 64};
    Dim3 grid{0x7fffffff, 65535, 65535};
    std::uint64_t registersPerBlock = 65536;
    std::uint64_t sharedBytesPerBlock = 48 << 10; ///< With the opt-in.
    std::uint64_t memoryBytes = 0;
    int architecture = 0;
    std::uint64_t threadsPerMultiprocessor = 2048;
    std::uint64_t sharedBytesPerMultiprocessor = 64 << 10;
    std::uint64_t multiprocessors = 0; ///< Zero for an architecture, whose GPUs come in many sizes.
};

/// From the table of compute capabilities in the CUDA programming guide.
DeviceLimits limitsOfArchitecture(int number, std::uint64_t memoryBytes);

/// The largest block that has enough registers for the kernel.
std::uint64_t threadsThatRegistersAllow(const Kernel& kernel, const DeviceLimits& limits);

// Each throws an error that gives the limit.
void checkBlock(const Dim3& block, const Kernel& kernel, const DeviceLimits& limits);
void checkGrid(const Dim3& grid, const Kernel& kernel, const DeviceLimits& limits);
void checkSharedMemory(std::uint64_t dynamicBytes, const Kernel& kernel, const DeviceLimits& limits);

/// "16×16"; trailing ones are left out.
std::string formatDimensions(const Dim3& size);

} // namespace kpad
