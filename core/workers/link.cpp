#include "core/workers/link.h"

#include "core/base/text.h"

namespace kpad::worker {
namespace {

using namespace std::chrono_literals;
using Cause = LinkEnding::Cause;

constexpr std::size_t kMostNoiseBytes = 64 << 10;
constexpr std::size_t kKeptPrintedBytes = 4 << 10;
constexpr std::uint32_t kMostHelloBytes = 4 << 10;

void appendKeepingEnd(std::string& text, const std::string& more) {
    if (!trim(more).empty() || !text.ends_with('\n'))
        text += more;
    text.erase(0, text.size() - std::min(text.size(), kKeptPrintedBytes));
}

} // namespace

Link::Link(const std::vector<std::string>& command, std::string title, std::optional<Distance> distance)
    : m_title(std::move(title)), m_distance(std::move(distance)), m_child(command) {
    m_threads.emplace_back([this] { finish(readPackets()); });
    m_threads.emplace_back([this] { writePackets(); });
    if (m_distance)
        m_threads.emplace_back([this, far = *m_distance] { exchangeHeartbeats(far.longestSilence, far.mayQueue); });
}

Link::~Link() {
    if (!isRemote())
        m_child.kill();
    end("It is no longer needed.");
}

bool Link::isAlive() try {
    call(Ping{});
    return true;
} catch (const Error&) {
    return false;
}

bool Link::hasEnded() {
    const std::scoped_lock lock(m_mutex);
    return !m_ending.empty();
}

bool Link::waitForStart(std::chrono::milliseconds patience) {
    std::unique_lock lock(m_mutex);
    return m_changed.wait_for(lock, patience, [this] { return m_isGreeted || !m_ending.empty(); });
}

std::string Link::latestWords() {
    const std::scoped_lock lock(m_mutex);
    return std::string(trim(split(trim(m_printed), '\n').back()));
}

void Link::end(const std::string& reason) {
    const std::scoped_lock lock(m_mutex);
    if (m_ending.empty())
        m_ending = reason;
    m_outbox.clear();
    m_child.channel().hangUp();
    m_changed.notify_all();
}

/// A login script may print anything first, so the hello is looked for byte by byte.
std::optional<Packet> Link::receiveHello() {
    constexpr std::size_t kHeadBytes = sizeof(std::uint32_t) + kHelloStart.size();
    Channel& channel = m_child.channel();
    std::string seen;
    while (seen.size() < kMostNoiseBytes) {
        if (!m_child.waitForMessage(100ms)) {
            const std::scoped_lock lock(m_mutex);
            appendKeepingEnd(m_printed, m_child.takePrinted());
            continue;
        }
        std::byte next{};
        if (channel.input().read({&next, 1}) != 1)
            break;
        seen += static_cast<char>(next);
        if (seen.size() < kHeadBytes || !seen.ends_with(kHelloStart))
            continue;
        const auto size = loadAs<std::uint32_t>(std::as_bytes(std::span(seen)).last(kHeadBytes).data());
        if (size < kHelloStart.size() || size > kMostHelloBytes)
            continue;
        const auto rest = channel.receiveBody(size - kHelloStart.size());
        return rest ? parsePacket(std::string(kHelloStart) + *rest) : std::nullopt;
    }
    if (seen.size() == kMostNoiseBytes)
        throw unavailable("It printed {} of something else.", formatBytes(kMostNoiseBytes));
    const std::scoped_lock lock(m_mutex);
    m_printed.insert(0, seen);
    return std::nullopt;
}

LinkEnding Link::readPackets() try {
    auto packet = receiveHello();
    if (!packet)
        return {};
    checkHello(*packet);
    std::unique_lock lock(m_mutex);
    m_isGreeted = true;
    m_printed.clear();
    m_child.takePrinted();
    for (;;) {
        m_changed.notify_all();
        lock.unlock();
        while (!m_child.waitForMessage(1h)) {
        }
        packet = receive(m_child.channel());
        if (!packet)
            return {m_child.channel().wasGarbled() ? Cause::Garbled : Cause::Closed};
        if (packet->is<Hello>())
            throw unavailable("The command started more than one worker. Ask for a single task.");
        lock.lock();
        if (const auto inbox = m_inboxes.find(packet->id); inbox != m_inboxes.end())
            inbox->second.push_back(std::move(*packet));
    }
} catch (const std::exception& error) {
    return {.cause = Cause::Refused, .detail = error.what()};
}

void Link::finish(LinkEnding ending) {
    m_child.channel().hangUp();
    std::unique_lock lock(m_mutex);
    ending.wasGreeted = m_isGreeted;
    // A command that is still in a queue does not read, so it will not notice that we have gone.
    const bool isQueued = !m_isGreeted && !m_ending.empty();
    lock.unlock();
    const std::string exit = m_distance ? m_child.dismiss(isQueued ? 0s : 2s) : m_child.reap();
    lock.lock();
    appendKeepingEnd(m_printed, m_child.takePrinted());
    ending.printed = trim(m_printed);
    lock.unlock();
    if (ending.cause != Cause::Refused)
        ending.detail = exit;
    if (m_distance)
        end(m_distance->explain(ending));
    else if (ending.cause == Cause::Refused)
        end(ending.detail);
    else
        end(std::string(trim(fmt::format("{} {}. {}", m_title, exit, excerpt(ending.printed)))));
}

/// The caller holds the lock.
void Link::post(Packet packet) {
    if (m_ending.empty())
        m_outbox.push_back(std::move(packet));
    m_changed.notify_all();
}

/// Only this thread can be held up by a slow or dead connection. It sends nothing that a login script could swallow.
void Link::writePackets() {
    for (std::unique_lock lock(m_mutex);; lock.lock()) {
        m_changed.wait(lock, [this] { return !m_ending.empty() || (m_isGreeted && !m_outbox.empty()); });
        if (!m_ending.empty())
            return;
        const Packet packet = std::move(m_outbox.front());
        m_outbox.pop_front();
        lock.unlock();
        try {
            send(m_child.channel(), packet);
        } catch (const std::exception& error) {
            end(error.what());
        }
    }
}

/// It counts beats and not time, so that a pause of our own process is not taken for the other's silence.
void Link::exchangeHeartbeats(std::chrono::milliseconds longestSilence, bool mayQueue) {
    const auto interval = longestSilence / Heartbeat::kMostMissed;
    std::unique_lock lock(m_mutex);
    post(Packet::of(0, Heartbeat{static_cast<std::uint32_t>(interval.count())}));
    for (int missed = 0; missed < Heartbeat::kMostMissed;) {
        const std::uint64_t heard = m_child.channel().receivedBytes();
        if (m_changed.wait_for(lock, interval, [this] { return !m_ending.empty(); }))
            return;
        if (m_outbox.empty())
            post(Packet::of(0, Heartbeat{static_cast<std::uint32_t>(interval.count())}));
        missed = m_child.channel().receivedBytes() != heard || (mayQueue && !m_isGreeted) ? 0 : missed + 1;
    }
    const LinkEnding ending{.cause = Cause::Silent, .wasGreeted = m_isGreeted, .printed = std::string(trim(m_printed))};
    lock.unlock();
    if (m_distance)
        end(m_distance->explain(ending));
}

Packet Link::exchange(Packet request, const Options& options) {
    std::unique_lock lock(m_mutex);
    const std::uint64_t id = request.id = m_nextId++;
    std::deque<Packet>& inbox = m_inboxes[id];
    const auto close = [&](std::deque<Packet>*) { m_inboxes.erase(id); };
    const std::unique_ptr<std::deque<Packet>, decltype(close)> closeAtEnd(&inbox, close);
    post(std::move(request));

    const auto hasNews = [&] { return !inbox.empty() || !m_ending.empty(); };
    for (std::optional<std::chrono::steady_clock::time_point> deadline;;) {
        m_changed.wait(lock, options.stop, hasNews);
        if (options.stop.stop_requested() && options.isAbandonedAtStop)
            throw stopped();
        if (options.stop.stop_requested() && !deadline) {
            post(Packet::of(id, Stop{}));
            deadline = std::chrono::steady_clock::now() + options.grace;
        }
        // Reports of progress do not earn a stopped request more time.
        if (deadline &&
            (!m_changed.wait_until(lock, *deadline, hasNews) || std::chrono::steady_clock::now() > *deadline)) {
            isRemote() ? m_child.channel().hangUp() : m_child.kill();
            m_changed.wait(lock, hasNews);
        }
        if (inbox.empty() && options.stop.stop_requested())
            throw stopped();
        if (inbox.empty() && isRemote())
            throw DeviceLost(m_ending);
        if (inbox.empty())
            throw Error(Status::Unavailable, m_ending);
        Packet packet = std::move(inbox.front());
        inbox.pop_front();
        if (!packet.is<Progress>())
            return packet;
        if (options.onProgress)
            options.onProgress(decode<Progress>(packet.body));
    }
}

} // namespace kpad::worker
