#pragma once

#include "core/workers/link.h"
#include "core/workers/remote.h"

namespace kpad {

/// Gets what a wait on another machine is for, and an empty text at its end. It is called on the thread that waits.
using StatusListener = std::function<void(const std::string&)>;

/// The supervisor that a remote's command starts. It is started again when it has gone. Any thread may call this.
class RemoteHost {
public:
    struct State {
        bool isConnected = false;
        std::optional<DeviceList> devices; ///< What the last connection found.
        std::string status;                ///< What it is being waited for, if it is.
    };

    explicit RemoteHost(Remote remote, StatusListener onStatus = {})
        : m_remote(std::move(remote)), m_onStatus(std::move(onStatus)) {}

    const Remote& remote() const { return m_remote; }
    /// Does not wait.
    State state();

    /// Throws DeviceLost if it cannot be reached. A stop ends only the wait, so that a job keeps its place in a queue.
    DeviceList connect(const std::stop_token& stop);
    /// Connects, sends the files that the runs read and that are not there yet, and makes the runs name those copies.
    std::shared_ptr<worker::Link> prepare(const DeviceInfo& device, std::span<worker::Run> runs,
                                          const std::stop_token& stop);
    /// Does not wait.
    void disconnect();

private:
    struct Connection {
        std::shared_ptr<worker::Link> link;
        std::optional<DeviceList> devices;
    };
    struct NamedFile {
        FileStamp stamp = 0;
        std::string name;
    };
    class Announcement;

    Connection liveConnection(const std::stop_token& stop);
    std::shared_ptr<worker::Link> startedLink(const std::stop_token& stop);
    std::string nameOf(const fs::path& file, const std::stop_token& stop);
    void sendFile(worker::Link& link, const fs::path& path, const std::string& name, worker::HeldFile held,
                  const std::stop_token& stop);

    const Remote m_remote;
    const StatusListener m_onStatus;
    std::mutex m_mutex;
    Connection m_connection;
    std::optional<DeviceList> m_knownDevices;
    std::string m_status;
    std::timed_mutex m_filesMutex; ///< Two runs that want the same file must not both send it.
    std::map<fs::path, NamedFile> m_names;
};

/// What came of trying a remote.
struct RemoteStatus {
    Remote remote;
    DeviceList devices;
    std::string problem; ///< Empty if it answered.
};

/// Connects to them all at once, gives up on those that take longer than their time-outs, and leaves nothing running.
std::vector<RemoteStatus> tryRemotes(const std::vector<Remote>& remotes);

} // namespace kpad
