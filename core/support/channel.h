#pragma once

#include "core/support/descriptor.h"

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
    /// Nothing when the other side has gone.
    std::optional<std::string> receive();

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
};

} // namespace kpad
