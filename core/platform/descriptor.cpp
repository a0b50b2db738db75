#include "core/platform/descriptor.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace kpad {

Descriptor::~Descriptor() {
    if (m_number >= 0)
        ::close(m_number);
}

std::size_t Descriptor::read(std::span<std::byte> into) const {
    std::size_t done = 0;
    errno = 0;
    while (done < into.size()) {
        const ssize_t count = ::read(m_number, into.data() + done, into.size() - done);
        if (count > 0)
            done += static_cast<std::size_t>(count);
        else if (count < 0 && errno == EINTR)
            errno = 0;
        else
            break;
    }
    return done;
}

bool Descriptor::write(std::span<const std::byte> bytes) const {
    while (!bytes.empty()) {
        ssize_t count = ::send(m_number, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (count < 0 && errno == ENOTSOCK)
            count = ::write(m_number, bytes.data(), bytes.size());
        if (count >= 0)
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        else if (errno != EINTR)
            return false;
    }
    return true;
}

} // namespace kpad
