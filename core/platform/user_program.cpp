#include "core/platform/user_program.h"

#include "core/base/error.h"
#include "core/platform/files.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <future>
#include <optional>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace kpad {
namespace {

std::atomic<pid_t> runningProgram = 0;

/// While it lives, a signal that would end kpad goes to the program, so that what was found is still reported.
class SignalRelay {
public:
    SignalRelay() {
        struct sigaction relay{};
        relay.sa_flags = SA_SIGINFO;
        relay.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
            if (const pid_t program = runningProgram;
                program > 0 && info->si_code != SI_KERNEL) // A terminal tells both.
                kill(program, number);
        };
        for (std::size_t i = 0; i < kSignals.size(); ++i)
            if (sigaction(kSignals[i], nullptr, &m_previous[i]) == 0 && m_previous[i].sa_handler != SIG_IGN)
                sigaction(kSignals[i], &relay, nullptr);
    }
    SignalRelay(const SignalRelay&) = delete;
    SignalRelay& operator=(const SignalRelay&) = delete;
    ~SignalRelay() {
        runningProgram = 0;
        for (std::size_t i = 0; i < kSignals.size(); ++i)
            sigaction(kSignals[i], &m_previous[i], nullptr);
    }

private:
    static constexpr std::array kSignals{SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    std::array<struct sigaction, kSignals.size()> m_previous{};
};

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

pid_t start(UserProgram program, bool hasOwnGroup) {
    for (char** entry = environ; *entry; ++entry)
        if (const char* equals = std::strchr(*entry, '='))
            program.environment.try_emplace(std::string(*entry, static_cast<std::size_t>(equals - *entry)), equals + 1);
    std::vector<std::string> entries;
    for (const auto& [name, value] : program.environment)
        entries.push_back(name + '=' + value);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (program.printsToErrors)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, hasOwnGroup ? POSIX_SPAWN_SETPGROUP : 0);
    const std::string& name = program.command.front();
    pid_t id = 0;
    const int error = posix_spawnp(&id, name.c_str(), &actions, &attributes, pointersTo(program.command).data(),
                                   pointersTo(entries).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        const bool isHere = error == ENOENT && name.find('/') == std::string::npos && isFile(name);
        throw badInput("Could not start {}: {}.{}", name, std::strerror(error),
                       isHere ? " Did you mean ./" + name + "?" : "");
    }
    return id;
}

} // namespace

int UserProgram::run(const std::stop_token& stop, const std::function<void()>& poll) const {
    std::optional<SignalRelay> relay;
    if (!stop.stop_possible())
        relay.emplace();
    const pid_t id = start(*this, !relay);
    if (relay)
        runningProgram = id;
    {
        // It is reaped only once no stop can come, so that its id cannot have gone to another.
        const std::stop_callback killer(stop, [id] { kill(-id, SIGKILL); });
        const auto end = std::async(std::launch::async, [id] {
            for (siginfo_t info;
                 waitid(P_PID, static_cast<id_t>(id), &info, WEXITED | WNOWAIT) < 0 && errno == EINTR;) {
            }
        });
        while (end.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout)
            poll();
    }
    int status = 0;
    if (waitpid(id, &status, 0) < 0)
        throw systemError(Status::Unavailable, "wait for " + command.front());
    return status;
}

} // namespace kpad
