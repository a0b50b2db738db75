#pragma once

#include "core/platform/descriptor.h"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace kpad {

/// Whole messages to and from another process. Any thread may send; one thread at a time may receive.
class Channel {
public:
    static constexpr std::uint32_t kMaxMessageBytes = 1U << 30;

    Channel(Descriptor input, Descriptor output) : m_input(std::move(input)), m_output(std::move(output)) {}

    /// Moves this process's standard input and output to a channel. What is printed afterwards goes to standard
    /// error, so that a kernel's printf cannot corrupt the protocol.
    static Channel takeStandardStreams();

    /// False when the other side has gone.
    bool send(std::string_view message);
    /// Nothing when the other side has gone, or when `isPlausible` refuses the first bytes of what came: stray text
    /// would otherwise be taken for the length of a message that never ends.
    std::optional<std::string> receive(bool (*isPlausible)(std::string_view start) = nullptr);
    /// The rest of a message whose length has been read.
    std::optional<std::string> receiveBody(std::uint32_t size, bool (*isPlausible)(std::string_view start) = nullptr);
    /// Grows while a long message is still arriving.
    std::uint64_t receivedBytes() const { return m_receivedBytes; }
    /// Whether receiving failed on bytes that were no message.
    bool wasGarbled() const { return m_wasGarbled; }
    /// Hangs up on a child, and wakes the threads that are sending or receiving.
    void hangUp() const;

    /// Only for a child on this machine.
    bool sendDescriptor(const Descriptor& descriptor);
    Descriptor receiveDescriptor();

    /// Ends this process as soon as the other side goes, even in the middle of a kernel or a compile.
    void exitOnHangUp() const;

    const Descriptor& input() const { return m_input; }

private:
    Descriptor m_input;
    Descriptor m_output;
    std::mutex m_sending;
    std::atomic<std::uint64_t> m_receivedBytes = 0;
    bool m_wasGarbled = false;
};

} // namespace kpad
