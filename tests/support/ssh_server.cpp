#include "tests/support/ssh_server.h"

#include "core/base/text.h"
#include "core/platform/host.h"
#include "core/workers/remote_settings.h"
#include "tests/support/catch.h"
#include "tests/support/processes.h"
#include "tests/support/sandbox.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

namespace kpad::test {
namespace {

int freePort() {
    const Descriptor probe(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* any = reinterpret_cast<sockaddr*>(&address);
    if (::bind(probe.number(), any, size) != 0 || ::getsockname(probe.number(), any, &size) != 0)
        throw systemError(Status::Unavailable, "find a free port");
    return ntohs(address.sin_port);
}

void makeKey(const fs::path& file) {
    ChildProcess keygen({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file});
    REQUIRE(keygen.dismiss(std::chrono::minutes(1)) == "exited with code 0");
}

} // namespace

std::unique_ptr<SshServer> SshServer::start() {
    for (const fs::path& sshd :
         {fs::path("/usr/sbin/sshd"), sourceFolder() / ".toolkit/packages/usr/sbin/sshd", findProgram("sshd")})
        if (isFile(sshd) && !findProgram("ssh").empty())
            return std::make_unique<SshServer>(sshd);
    WARN("Skipped: OpenSSH's server and client are not both installed.");
    return nullptr;
}

SshServer::SshServer(const fs::path& sshd) {
    if (::geteuid() == 0)
        createFolder("/run/sshd"); // Root's sshd insists on it, and only starting the service makes it.
    for (const char* key : {"host", "user", "stranger"})
        makeKey(path(key));
    createFolder(path("bin"));
    fs::copy_file(kpadPath(), path("bin/kpad"));
    int port = freePort();
    for (int attempt = 0; !listen(sshd, port); port = freePort()) // Somebody else may take the port first.
        REQUIRE(++attempt < 5);
    writeFileAtomically(path("known_hosts"), "server " + readFile(path("host.pub"), 4096));
    writeFileAtomically(path("ssh_config"), fmt::format(R"(Host unknown-server
  HostKeyAlias unknown
Host server-with-wrong-key
  IdentityFile {0}/stranger
Host server
  IdentityFile {0}/user
Host *
  HostName 127.0.0.1
  Port {1}
  HostKeyAlias server
  IdentitiesOnly yes
  IdentityAgent none
  IdentityFile {0}/stranger
  UserKnownHostsFile {0}/known_hosts
  GlobalKnownHostsFile none
  KexAlgorithms curve25519-sha256
)",
                                                        m_folder.path().string(), port));
    ::setenv("KERNELPAD_SSH", joinCommand({"ssh", "-F", path("ssh_config")}).c_str(), 1);
}

bool SshServer::listen(const fs::path& sshd, int port) {
    writeFileAtomically(path("sshd_config"), fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey {0}/host
PidFile {0}/pid
AuthorizedKeysFile {0}/user.pub
AuthenticationMethods publickey
StrictModes no
PermitUserRC no
DisableForwarding yes
SetEnv HOME={0} XDG_CACHE_HOME={0}/cache PATH={0}/bin:/usr/bin:/bin
)",
                                                         m_folder.path().string(), port));
    std::vector<std::string> command{sshd, "-D", "-e", "-f", path("sshd_config")};
    // From OpenSSH 9.8 it has helpers, which one that is only unpacked would look for in the wrong place.
    for (const auto& [option, name] : {std::pair("SshdSessionPath", "sshd-session"), {"SshdAuthPath", "sshd-auth"}})
        if (const fs::path helper = sshd.parent_path() / "../lib/openssh" / name; isFile(helper))
            command.push_back(fmt::format("-o{}=\"{}\"", option, helper.string()));
    m_sshd = std::make_unique<ChildProcess>(command);
    bool hasEnded = false;
    soon([&] {
        hasEnded = m_sshd->waitForMessage({});
        return hasEnded || (isFile(path("pid")) && readFile(path("pid"), 64).ends_with('\n'));
    });
    UNSCOPED_INFO(m_sshd->takePrinted());
    return !hasEnded;
}

SshServer::~SshServer() {
    ::unsetenv("KERNELPAD_SSH");
    signalSessions(SIGKILL);
}

std::size_t SshServer::workerCount() const {
    return static_cast<std::size_t>(
        std::ranges::count(allProcesses(), fs::canonical(path("bin/kpad")), &Process::program));
}

void SshServer::signalSessions(int signal) const {
    const int listener = std::stoi(readFile(path("pid"), 64));
    for (const Process& process : descendantsOf(listener))
        if (process.program.filename() != "kpad")
            ::kill(process.id, signal);
}

SavedRemote::SavedRemote(const Remote& remote) {
    saveRemote(remote);
}

SavedRemote::~SavedRemote() {
    std::error_code ignored;
    fs::remove(remotesFile(), ignored);
}

fs::path kpadPath() {
    return executablePath().parent_path() / "kpad";
}

} // namespace kpad::test
