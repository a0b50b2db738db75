#include "core/workers/remote_host.h"

#include "core/base/text.h"
#include "core/data/array_file.h"
#include "core/workers/file_store.h"
#include "core/workers/validation.h"

#include <future>

namespace kpad {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kPieceBytes = 2 << 20;
constexpr std::size_t kMostRememberedNames = 1024;

/// A request that is not worth the link: the server can finish it unheeded.
worker::Link::Options lightly(const std::stop_token& stop) {
    return {.stop = stop, .isAbandonedAtStop = true};
}

/// Each text of the runs that names a file of this machine.
std::vector<std::string*> fileReferences(std::span<worker::Run> runs) {
    std::vector<std::string*> references;
    const auto add = [&](ArraySource& source) {
        source.stamp = 0; // Over there, the name changes with the contents.
        references.push_back(&source.file);
    };
    for (worker::Run& run : runs) {
        for (PlannedBuffer& buffer : run.plan.buffers) {
            add(buffer.source);
            for (auto& [field, source] : buffer.fieldSources)
                add(source);
        }
        for (PlannedExpectation& expectation : run.plan.expectations)
            add(expectation.source);
        if (run.device != kCpuDeviceId)
            references.push_back(&run.code.deviceRuntime);
    }
    std::erase_if(references, [](const std::string* reference) { return reference->empty(); });
    return references;
}

} // namespace

/// Says what a wait is for, until it goes.
class RemoteHost::Announcement {
public:
    explicit Announcement(RemoteHost& host) : m_host(host) {}
    Announcement(const Announcement&) = delete;
    Announcement& operator=(const Announcement&) = delete;
    ~Announcement() { say({}); }

    void say(const std::string& status) {
        if (std::exchange(m_said, status) == status)
            return;
        if (m_host.m_onStatus)
            m_host.m_onStatus(status);
        const std::scoped_lock lock(m_host.m_mutex);
        m_host.m_status = status;
    }

private:
    RemoteHost& m_host;
    std::string m_said;
};

std::shared_ptr<worker::Link> RemoteHost::startedLink(const std::stop_token& stop) {
    Connection ended; // It goes after the lock does, as that can take a moment.
    const std::scoped_lock lock(m_mutex);
    if (stop.stop_requested()) // Under the lock, so that a stop and then a disconnect leave no link behind.
        throw stopped();
    if (m_connection.link && !m_connection.link->hasEnded())
        return m_connection.link;
    ended = std::exchange(m_connection, {});
    const worker::Link::Distance distance{std::chrono::milliseconds(static_cast<int>(1000 * m_remote.timeoutSeconds)),
                                          !m_remote.command.empty(), std::bind_front(&Remote::explain, m_remote)};
    try {
        return m_connection.link = std::make_shared<worker::Link>(m_remote.commandLine(), m_remote.name, distance);
    } catch (const Error& error) {
        throw DeviceLost(fmt::format("{} cannot be reached. {}", m_remote.name, error.what()));
    }
}

RemoteHost::Connection RemoteHost::liveConnection(const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    Connection connection = m_connection;
    lock.unlock();
    try {
        if (connection.devices) {
            connection.link->call(worker::Ping{}, lightly(stop));
            return connection;
        }
    } catch (const DeviceLost&) { // NOLINT(bugprone-empty-catch)
                                  // It dropped while idle, so nothing of this run is lost.
    }
    connection.link = startedLink(stop);
    for (Announcement wait(*this); !connection.link->waitForStart(20ms);) {
        if (stop.stop_requested())
            throw stopped();
        wait.say(std::string(
            trim(fmt::format("Connecting to {}… {}", m_remote.name, plainLine(connection.link->latestWords())))));
    }
    DeviceList list = connection.link->call(worker::ListDevices{}, lightly(stop));
    for (DeviceInfo& device : list.devices) {
        device.id = m_remote.name + "/" + device.id;
        device.name += " at " + m_remote.name;
    }
    lock.lock();
    m_knownDevices = connection.devices = std::move(list);
    if (m_connection.link == connection.link)
        m_connection = connection;
    return connection;
}

DeviceList RemoteHost::connect(const std::stop_token& stop) {
    return liveConnection(stop).devices.value_or(DeviceList());
}

RemoteHost::State RemoteHost::state() {
    const std::scoped_lock lock(m_mutex);
    const bool isAlive = m_connection.link && !m_connection.link->hasEnded();
    const bool isQueuedUnwatched = isAlive && !m_connection.devices && m_status.empty();
    return {isAlive && m_connection.devices, m_knownDevices,
            isQueuedUnwatched ? fmt::format("Connecting to {}…", m_remote.name) : m_status};
}

void RemoteHost::disconnect() {
    const std::scoped_lock lock(m_mutex);
    if (m_connection.link)
        m_connection.link->end(fmt::format("The link to {} was closed. The next run connects again.", m_remote.name));
}

std::string RemoteHost::nameOf(const fs::path& file, const std::stop_token& stop) {
    const FileStamp stamp = stampOf(file);
    if (const auto known = m_names.find(file); known != m_names.end() && known->second.stamp == stamp)
        return known->second.name;
    std::string name = worker::contentName(file, stop);
    if (m_names.size() >= kMostRememberedNames)
        m_names.clear();
    m_names[file] = {stamp, name};
    return name;
}

void RemoteHost::sendFile(worker::Link& link, const fs::path& path, const std::string& name, worker::HeldFile held,
                          const std::stop_token& stop) try {
    InputFile file(path);
    Announcement wait(*this);
    for (std::optional<Stopwatch> sinceSaid; !held.isWhole;) {
        if (held.bytes > file.size())
            throw unavailable("It changed on the way. Run again.");
        if (!sinceSaid || sinceSaid->milliseconds() > 1000) {
            wait.say(fmt::format("Sending {} to {}… {} of {}", path.filename().string(), m_remote.name,
                                 formatBytes(held.bytes), formatBytes(file.size())));
            sinceSaid.emplace();
        }
        const std::uint64_t size = std::min(kPieceBytes, file.size() - held.bytes);
        worker::StoreFile piece{name, held.bytes, Bytes(size), held.bytes + size == file.size()};
        file.seek(held.bytes);
        file.read(piece.bytes);
        held = link.call(piece, lightly(stop));
        worker::require(held.isWhole || held.bytes > piece.offset, "a file's size");
    }
} catch (const worker::WorkerError& error) {
    throw unavailable("Could not send {} to {}. {}", path.string(), m_remote.name, error.what());
}

std::shared_ptr<worker::Link> RemoteHost::prepare(const DeviceInfo& device, std::span<worker::Run> runs,
                                                  const std::stop_token& stop) {
    const auto [link, list] = liveConnection(stop);
    // A cluster may give each job another kind of node.
    if (!list || std::ranges::none_of(list->devices, [&](const DeviceInfo& each) {
            return each.id == device.id && each.model() == device.model();
        }))
        throw DeviceLost(fmt::format("Since it was last reached, {} has stopped being {}. Run again, to compile for "
                                     "what is there now.",
                                     device.id, device.model()));
    const std::vector<std::string*> references = fileReferences(runs);
    if (references.empty())
        return link;
    std::unique_lock turn(m_filesMutex, std::defer_lock);
    while (!turn.try_lock_for(20ms))
        if (stop.stop_requested())
            throw stopped();
    worker::FindFiles wanted;
    for (const std::string* reference : references)
        wanted.names.push_back(nameOf(DataFile(*reference).path, stop));
    const auto held = link->call(wanted, lightly(stop));
    worker::require(held.size() == references.size(), "a count of files");
    std::set<std::string> sent;
    for (std::size_t i = 0; i < references.size(); ++i) {
        const DataFile file(*references[i]);
        if (!held[i].isWhole && sent.insert(wanted.names[i]).second)
            sendFile(*link, file.path, wanted.names[i], held[i], stop);
        *references[i] = held[i].path + (file.entry.empty() ? "" : ":" + file.entry);
    }
    return link;
}

std::vector<RemoteStatus> tryRemotes(const std::vector<Remote>& remotes) {
    const auto tryOne = [](const Remote& remote) {
        RemoteStatus status{remote};
        RemoteHost host(remote);
        std::stop_source giveUp;
        auto devices = std::async(std::launch::async, [&] { return host.connect(giveUp.get_token()); });
        try {
            // A dead link is found within the time-out, so only a queue takes longer.
            if (devices.wait_for(std::chrono::duration<double>(remote.timeoutSeconds + 1)) ==
                std::future_status::timeout) {
                const std::string words = host.state().status;
                giveUp.request_stop();
                throw unavailable("{} had not started after {} s; a run would go on waiting.\n  {}", remote.name,
                                  remote.timeoutSeconds, words);
            }
            status.devices = devices.get();
        } catch (const std::exception& error) {
            status.problem = trim(error.what());
        }
        return status;
    };
    std::vector<std::future<RemoteStatus>> attempts;
    for (const Remote& remote : remotes)
        attempts.push_back(std::async(std::launch::async, tryOne, remote));
    std::vector<RemoteStatus> statuses;
    for (auto& attempt : attempts)
        statuses.push_back(attempt.get());
    return statuses;
}

} // namespace kpad
