#include "core/platform/channel.h"

#include "core/base/error.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace kpad {
namespace {

/// A one-byte message with room for one descriptor.
struct DescriptorMessage {
    char byte = 0;
    iovec data{.iov_base = &byte, .iov_len = 1};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr header{.msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
};

} // namespace

Channel Channel::takeStandardStreams() {
    Descriptor input(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    Descriptor output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
    const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    ::dup2(nothing.number(), STDIN_FILENO);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    std::signal(SIGPIPE, SIG_IGN);

    // Each buffer of each open result holds descriptors, and the usual soft limit is only 1024.
    rlimit files{};
    if (::getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        ::setrlimit(RLIMIT_NOFILE, &files);
    }
    return {std::move(input), std::move(output)};
}

bool Channel::send(std::string_view message) {
    if (message.size() > kMaxMessageBytes)
        throw unavailable("A message of {} bytes is too large to send to a worker.", message.size());
    const auto size = static_cast<std::uint32_t>(message.size());
    const std::scoped_lock lock(m_sending);
    return m_output.write(std::as_bytes(std::span(&size, 1))) && m_output.write(std::as_bytes(std::span(message)));
}

std::optional<std::string> Channel::receive(bool (*isPlausible)(std::string_view)) {
    std::uint32_t size = 0;
    if (m_input.read(std::as_writable_bytes(std::span(&size, 1))) != sizeof size)
        return std::nullopt;
    return receiveBody(size, isPlausible);
}

// Memory is taken as the bytes arrive, so a wrong length costs nothing.
std::optional<std::string> Channel::receiveBody(std::uint32_t size, bool (*isPlausible)(std::string_view)) {
    constexpr std::size_t kFirstBytes = 64;
    constexpr std::size_t kPieceBytes = 32 << 10;
    std::string message;
    m_wasGarbled = size > kMaxMessageBytes;
    while (!m_wasGarbled && message.size() < size) {
        const std::size_t start = message.size();
        const std::size_t piece = std::min(size - start, start == 0 ? kFirstBytes : kPieceBytes);
        message.resize(start + piece);
        if (m_input.read(std::as_writable_bytes(std::span(message).subspan(start))) != piece)
            return std::nullopt;
        m_receivedBytes += piece;
        m_wasGarbled = start == 0 && isPlausible && !isPlausible(message);
    }
    return m_wasGarbled ? std::nullopt : std::optional(std::move(message));
}

void Channel::hangUp() const {
    ::shutdown(m_output.number(), SHUT_RDWR);
}

bool Channel::sendDescriptor(const Descriptor& descriptor) {
    DescriptorMessage message;
    cmsghdr* control = CMSG_FIRSTHDR(&message.header);
    control->cmsg_level = SOL_SOCKET;
    control->cmsg_type = SCM_RIGHTS;
    control->cmsg_len = CMSG_LEN(sizeof(int));
    const int number = descriptor.number();
    std::memcpy(CMSG_DATA(control), &number, sizeof number);
    const std::scoped_lock lock(m_sending);
    return TEMP_FAILURE_RETRY(::sendmsg(m_output.number(), &message.header, MSG_NOSIGNAL)) == 1;
}

Descriptor Channel::receiveDescriptor() {
    DescriptorMessage message;
    const bool received = TEMP_FAILURE_RETRY(::recvmsg(m_input.number(), &message.header, MSG_CMSG_CLOEXEC)) == 1;
    cmsghdr* control = received ? CMSG_FIRSTHDR(&message.header) : nullptr;
    if (!control || control->cmsg_type != SCM_RIGHTS)
        throw unavailable("A buffer did not reach the worker.");
    int number = -1;
    std::memcpy(&number, CMSG_DATA(control), sizeof number);
    return Descriptor(number);
}

// PR_SET_PDEATHSIG would not do: it fires when the thread that started us ends, not the process.
void Channel::exitOnHangUp() const {
    std::thread([number = m_input.number()] {
        pollfd watched{.fd = number, .events = POLLRDHUP};
        TEMP_FAILURE_RETRY(::poll(&watched, 1, -1));
        std::quick_exit(0);
    }).detach();
}

} // namespace kpad
