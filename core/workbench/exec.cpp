#include "core/workbench/exec.h"

#include "core/support/host.h"

#include <atomic>
#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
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

std::vector<std::string> environmentFor(const DriverSettings& settings) {
    const std::string libraries = environmentVariable("LD_LIBRARY_PATH");
    const std::string ownPrefix = DriverSettings::kVariable + std::string("=");
    std::vector<std::string> entries{"LD_LIBRARY_PATH=" + driverFolder().string() +
                                         (libraries.empty() ? "" : ":" + libraries),
                                     ownPrefix + settings.text()};
    for (char** entry = environ; *entry; ++entry)
        if (const std::string_view text = *entry; !text.starts_with("LD_LIBRARY_PATH=") && !text.starts_with(ownPrefix))
            entries.emplace_back(text);
    return entries;
}

std::vector<char*> pointersTo(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    for (std::string& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

int runToEnd(ExecRequest& request) {
    std::vector<std::string> environment = environmentFor(request.driver);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (request.keepsStandardOutput)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    const SignalRelay relay;
    const std::string& name = request.command.front();
    pid_t program = 0;
    const int error = posix_spawnp(&program, name.c_str(), &actions, nullptr, pointersTo(request.command).data(),
                                   pointersTo(environment).data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        const bool isHere = error == ENOENT && name.find('/') == std::string::npos && isFile(name);
        throw badInput("Could not start {}: {}.{}", name, std::strerror(error),
                       isHere ? " Did you mean ./" + name + "?" : "");
    }
    runningProgram = program;
    int status = 0;
    while (waitpid(program, &status, 0) < 0)
        if (errno != EINTR)
            throw systemError(Status::Unavailable, "wait for " + name);
    return status;
}

} // namespace

fs::path driverFolder() {
    const fs::path folder = executablePath().parent_path().parent_path() / "lib/kernelpad/driver";
    if (!isFile(folder / "libcuda.so.1"))
        throw unavailable("The stand-in driver is missing from {}.", folder.string());
    if (folder.string().find_first_of(":;") != std::string::npos)
        throw unavailable("{} cannot go on a library path, as its name has a colon or a semicolon.", folder.string());
    return folder;
}

ExecResult execute(ExecRequest request) {
    if (request.command.empty())
        throw badInput("Name the program to run: kpad exec -- PROGRAM ...");
    if (std::string& folder = request.driver.captureFolder; !folder.empty()) {
        folder = fs::absolute(folder).lexically_normal();
        createFolder(folder);
        if (access(folder.c_str(), W_OK) != 0)
            throw systemError(Status::BadInput, "write to " + folder);
    }
    const TemporaryFolder scratch;
    request.driver.reportFile = fs::absolute(scratch.path() / "report");
    const int status = runToEnd(request);
    const DriverReport report = DriverReport::read(request.driver.reportFile);
    return {.programExitCode = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
            .signalName = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "",
            .report = report,
            .wentUnseen = !report.wasStarted && (request.driver.checks || !request.driver.captureFolder.empty())};
}

std::string ExecResult::json() const {
    auto findings = nlohmann::ordered_json::array();
    for (const auto& [kernel, finding] : report.findings)
        findings.push_back({{"kernel", kernel},
                            {"kind", finding.kindName()},
                            {"file", finding.fault.place.file},
                            {"line", finding.fault.place.line},
                            {"other_file", finding.fault.otherPlace.file},
                            {"other_line", finding.fault.otherPlace.line},
                            {"message", describe(finding.fault)},
                            {"count", finding.count}});
    return nlohmann::ordered_json{{"status", statusName(status())},
                                  {"exit_code", programExitCode},
                                  {"used_driver", report.wasStarted},
                                  {"findings", findings},
                                  {"captures", report.captures}}
        .dump();
}

} // namespace kpad
