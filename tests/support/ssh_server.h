#pragma once

#include "core/platform/child_process.h"
#include "core/platform/files.h"
#include "core/workers/remote.h"

namespace kpad::test {

/// A real sshd on loopback, with keys of its own and a copy of kpad on its PATH. While it lives, Kernelpad's ssh knows
/// only the hosts "server", "server-with-wrong-key" and "unknown-server", which are all this one.
class SshServer {
public:
    /// Null, after a warning that CTest shows as a skip, if OpenSSH is not installed.
    static std::unique_ptr<SshServer> start();

    explicit SshServer(const fs::path& sshd);
    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;
    ~SshServer();

    fs::path path(const std::string& name) const { return m_folder.path() / name; }
    /// How many processes run its kpad.
    std::size_t workerCount() const;
    /// Sends a signal to the processes that carry its connections.
    void signalSessions(int signal) const;

private:
    bool listen(const fs::path& sshd, int port);

    TemporaryFolder m_folder;
    std::unique_ptr<ChildProcess> m_sshd;
};

/// Saves a remote, and removes all the remotes when it goes.
struct SavedRemote {
    explicit SavedRemote(const Remote& remote);
    SavedRemote(const SavedRemote&) = delete;
    SavedRemote& operator=(const SavedRemote&) = delete;
    ~SavedRemote();
};

/// The kpad under test.
fs::path kpadPath();

} // namespace kpad::test
