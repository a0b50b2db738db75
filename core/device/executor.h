#pragma once

#include "core/device/device.h"

namespace kpad {

struct Timings {
    double uploadMs = 0;
    double downloadMs = 0;
    std::vector<double> launchMs; ///< For each launch of a step, summed over the steps.

    double kernelMs() const;
};

struct Execution {
    Timings timings;
    /// For each buffer, whose output memory holds it after the loop's swaps.
    std::vector<std::size_t> storageOf;
};

struct ExecutionHooks {
    std::function<void()> onLaunchesBegin;
    std::function<void(double)> onProgress;
    std::function<void()> onLaunchesEnd;
};

/// Whether a loop changes the buffer from step to step, so that frames of it are worth keeping.
bool isAnimated(const Plan& plan, std::size_t buffer);
/// The steps after which frames are kept: evenly spaced, and as many as a bounded amount of memory holds.
std::vector<std::uint64_t> frameSteps(const Plan& plan);

/// Runs a plan on a device. All that it is given must outlive it.
class Executor {
public:
    Executor(Device& device, const Plan& plan, std::span<const HostBuffer> buffers, ExecutionHooks hooks = {});

    /// From the configured inputs. A buffer that has room for frames gets one for each of frameSteps.
    Execution run(const DeviceCode& code, unsigned hostThreads);
    /// After that: puts back what the run changed, and gives the times of its launches once more. It leaves the outputs
    /// in no useful state.
    std::vector<double> repeat(bool flushesCache, bool isGated);
    Device& device() const { return m_device; }

private:
    void rewind();
    void runStep(std::uint64_t step, bool waitsAtOnce);
    void readVariables(std::span<std::byte> HostBuffer::* memory);
    void collectTimes();
    void keepFrame(std::uint64_t frame);
    Bytes resolved(const PackedBytes& packed);

    Device& m_device;
    const Plan& m_plan;
    std::span<const HostBuffer> m_buffers;
    ExecutionHooks m_hooks;
    std::vector<DeviceAddress> m_addresses;
    std::optional<std::vector<std::size_t>> m_changed; ///< The buffers that the run writes.
    std::uint64_t m_launched = 0;
    std::uint64_t m_timed = 0;
    Execution m_result;
};

} // namespace kpad
