#pragma once

#include "core/device/device.h"

// The driver's printf fills a ring of pinned memory at 256 bytes a call. When that wraps, most of what it held is lost,
// and no call reports it. So for a run on a GPU the PTX is given a vprintf of ours, which appends each call's format
// and arguments to a log in host memory, and marks the log when it is full.

namespace kpad::cuda {

/// Defines vprintf in PTX that declares it. The cubin stays as it was.
DeviceCode withLoggedPrintf(DeviceCode code);
/// Whether withLoggedPrintf has changed this code.
bool logsPrintf(const DeviceCode& code);

/// The host's side of the log, for one run.
class PrintfLog {
public:
    /// A call takes at most 24 bytes for each byte that it prints, unless its conversions print nothing.
    static const std::size_t kBytes;
    /// The module's variable that says where the log is.
    static constexpr const char* kSymbol = "kpad_printf_log";

    /// The memory must be all zeros, and is left so.
    explicit PrintfLog(std::span<std::byte> memory) : m_memory(memory) {}
    PrintfLog(const PrintfLog&) = delete;
    PrintfLog& operator=(const PrintfLog&) = delete;
    ~PrintfLog();

    /// The value for kSymbol, given the memory's address on the device.
    Bytes variable(DeviceAddress address) const;
    /// The text of some of the calls that are complete. It may be called while the kernel runs.
    std::string takeText();
    /// Once the kernel has ended: the text of all other calls, and a note if some did not fit. A fault may have stopped
    /// threads in the middle of their calls, which are then passed over.
    std::string takeRest(bool hasFaulted);

private:
    std::uint32_t wordAt(std::size_t offset) const;
    bool hasRecordAt(std::size_t offset) const;

    std::span<std::byte> m_memory;
    std::size_t m_next = 4; ///< The first word is set when a call does not fit.
    std::size_t m_printedBytes = 0;
    bool m_hasSaidFull = false;
};

} // namespace kpad::cuda
