#include "core/worker/link.h"

#include "core/support/text.h"

namespace kpad::worker {

Link::Link(const std::vector<std::string>& command, std::string title)
    : m_title(std::move(title)), m_child(command), m_reader([this] { readPackets(); }) {}

Link::~Link() {
    m_child.kill();
    m_reader.join();
}

bool Link::isAlive() try {
    call(Ping{});
    return true;
} catch (const Error&) {
    return false;
}

void Link::readPackets() {
    const auto next = [this] {
        while (!m_child.waitForMessage(std::chrono::hours(1))) {
        }
        return receive(m_child.channel());
    };
    std::string ending;
    try {
        auto packet = next();
        if (packet)
            checkHello(*packet);
        while (packet && (packet = next())) {
            const std::scoped_lock lock(m_mutex);
            if (const auto inbox = m_inboxes.find(packet->id); inbox != m_inboxes.end())
                inbox->second.push_back(std::move(*packet));
            m_changed.notify_all();
        }
        ending = fmt::format("{} {}. ", m_title, m_child.reap());
        ending = trim(ending + excerpt(m_child.takePrinted()));
    } catch (const std::exception& error) {
        ending = error.what();
    }
    const std::scoped_lock lock(m_mutex);
    m_ending = ending;
    m_changed.notify_all();
}

Packet Link::exchange(Packet request, const Options& options) {
    std::unique_lock lock(m_mutex);
    request.id = m_nextId++;
    std::deque<Packet>& inbox = m_inboxes[request.id];
    lock.unlock();
    send(m_child.channel(), request);
    lock.lock();

    const auto hasNews = [&] { return !inbox.empty() || !m_ending.empty(); };
    for (;;) {
        if (!m_changed.wait(lock, options.stop, hasNews)) {
            lock.unlock();
            send(m_child.channel(), Packet::of(request.id, Stop{}));
            lock.lock();
            if (!m_changed.wait_for(lock, options.grace, hasNews)) {
                m_child.kill();
                m_changed.wait(lock, hasNews);
            }
        }
        if (inbox.empty()) {
            m_inboxes.erase(request.id);
            throw options.stop.stop_requested() ? stopped() : Error(Status::Unavailable, m_ending);
        }
        Packet packet = std::move(inbox.front());
        inbox.pop_front();
        if (!packet.is<Progress>()) {
            m_inboxes.erase(request.id);
            return packet;
        }
        if (options.onProgress)
            options.onProgress(decode<Progress>(packet.body));
    }
}

} // namespace kpad::worker
