#include "core/platform/child_process.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <thread>

namespace kpad {

ChildProcess::ChildProcess(const std::vector<std::string>& command) {
    const std::string action = "start " + command.front();
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw systemError(Status::Unavailable, action);
    const Descriptor childChannel(ends[1]);
    m_channel = std::make_unique<Channel>(Descriptor(ends[0]), Descriptor(::fcntl(ends[0], F_DUPFD_CLOEXEC, 3)));
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throw systemError(Status::Unavailable, action);
    const Descriptor childErrors(ends[1]);
    m_errors = Descriptor(ends[0]);
    ::fcntl(m_errors.number(), F_SETFL, O_NONBLOCK);

    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (const std::string& word : command)
        arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t streams;
    ::posix_spawn_file_actions_init(&streams);
    ::posix_spawn_file_actions_adddup2(&streams, childChannel.number(), STDIN_FILENO);
    ::posix_spawn_file_actions_adddup2(&streams, childChannel.number(), STDOUT_FILENO);
    ::posix_spawn_file_actions_adddup2(&streams, childErrors.number(), STDERR_FILENO);
    const int failure = ::posix_spawnp(&m_id, arguments.front(), &streams, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&streams);
    if (failure != 0) {
        errno = failure;
        throw systemError(Status::Unavailable, action);
    }
}

ChildProcess::~ChildProcess() {
    reap();
}

bool ChildProcess::waitForMessage(std::chrono::milliseconds patience) {
    std::array<pollfd, 2> watched{
        {{.fd = m_channel->input().number(), .events = POLLIN}, {.fd = m_errors.number(), .events = POLLIN}}};
    ::poll(watched.data(), watched.size(), static_cast<int>(patience.count()));
    if ((watched[1].revents & POLLIN) != 0)
        collectPrinted();
    else if (watched[1].revents != 0)
        m_errors = {}; // The child has closed it, and every poll would say so at once.
    return watched[0].revents != 0;
}

// One read of a pipe's whole capacity: a child that prints without end must not keep us here.
void ChildProcess::collectPrinted() {
    std::string chunk(1 << 16, '\0');
    const std::size_t count = m_errors.read(std::as_writable_bytes(std::span(chunk)));
    const std::size_t room = kMaxPrintedBytes - m_printed.size();
    m_printed.append(chunk, 0, std::min(count, room));
    m_printedTooMuch = m_printedTooMuch || count > room;
}

std::string ChildProcess::takePrinted() {
    collectPrinted();
    if (std::exchange(m_printedTooMuch, false))
        m_printed += fmt::format("\n[cut: more than {} was printed]\n", formatBytes(kMaxPrintedBytes));
    return std::exchange(m_printed, {});
}

void ChildProcess::kill() {
    const std::scoped_lock lock(m_lifetime);
    if (m_id > 0)
        ::kill(m_id, SIGKILL);
}

bool ChildProcess::waitForExit(std::chrono::milliseconds patience) {
    for (const Stopwatch clock;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        const std::scoped_lock lock(m_lifetime);
        siginfo_t child{};
        if (m_id <= 0 || ::waitid(P_PID, static_cast<id_t>(m_id), &child, WEXITED | WNOHANG | WNOWAIT) != 0 ||
            child.si_pid != 0)
            return true;
        if (clock.milliseconds() >= static_cast<double>(patience.count()))
            return false;
    }
}

std::string ChildProcess::dismiss(std::chrono::milliseconds patience) {
    if (!waitForExit(patience)) {
        if (const std::scoped_lock lock(m_lifetime); m_id > 0)
            ::kill(m_id, SIGTERM);
        waitForExit(std::chrono::seconds(2));
    }
    return reap();
}

std::string ChildProcess::reap() {
    const std::scoped_lock lock(m_lifetime);
    if (m_id > 0) {
        ::kill(m_id, SIGKILL);
        int status = 0;
        TEMP_FAILURE_RETRY(::waitpid(m_id, &status, 0));
        m_id = -1;
        m_ending = WIFSIGNALED(status)
                       ? fmt::format("ended by signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status)))
                       : fmt::format("exited with code {}", WEXITSTATUS(status));
    }
    return m_ending;
}

} // namespace kpad
