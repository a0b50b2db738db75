#pragma once

#include "core/device/cuda/driver.h"

namespace kpad::cuda {

/// Holds a stream back while work is queued, so that events do not time the host's queueing as well.
class Gate {
public:
    explicit Gate(CUstream stream);
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;
    ~Gate() { open(); }

    /// Does nothing if it is closed. It opens by itself after a second, in case the driver waits for the stream.
    void close();
    void open();
    /// The multiprocessors' clock at the last closing, once the stream has passed that.
    double clockMhz() const;

private:
    /// In host memory, which the gate's kernel reads and writes.
    struct Shared {
        std::uint64_t opened;
        std::uint64_t cycles;
        std::uint64_t nanoseconds;
    };

    volatile Shared& shared() const { return *reinterpret_cast<volatile Shared*>(m_memory.get()); }

    CUstream m_stream;
    Owned<CUmodule> m_module;
    CUfunction m_kernel = nullptr;
    Owned<std::byte*> m_memory;
    std::uint64_t m_closings = 0;
};

} // namespace kpad::cuda
