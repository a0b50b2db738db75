#pragma once

#include "core/platform/channel.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace kpad {

/// A child whose standard input and output are a channel. It is killed when this is destroyed.
class ChildProcess {
public:
    /// The most text that is kept from a child between two calls of takePrinted.
    static constexpr std::size_t kMaxPrintedBytes = 4 << 20;

    explicit ChildProcess(const std::vector<std::string>& command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    Channel& channel() { return *m_channel; }

    /// Whether a message, or the channel's end, came in time. Collects the child's standard error meanwhile.
    bool waitForMessage(std::chrono::milliseconds patience);
    /// What the child has written to standard error since the last call.
    std::string takePrinted();

    /// Safe from any thread.
    void kill();
    /// Kills the child if need be, and says how it ended: "was killed (Segmentation fault)".
    std::string reap();
    /// The same for a child that has things of its own to end, such as a job on a cluster: it gets `patience` to go by
    /// itself, and a while longer after SIGTERM.
    std::string dismiss(std::chrono::milliseconds patience);

private:
    void collectPrinted();
    bool waitForExit(std::chrono::milliseconds patience);

    std::unique_ptr<Channel> m_channel;
    Descriptor m_errors;
    std::string m_printed;
    bool m_printedTooMuch = false;
    std::mutex m_lifetime; ///< Keeps kill from signalling an id that reap has given up.
    int m_id = -1;
    std::string m_ending;
};

} // namespace kpad
