#include "core/worker/wire.h"

#include "core/support/text.h"

namespace kpad::worker {

Failure Failure::from(const std::exception& error) {
    const auto* located = dynamic_cast<const RunError*>(&error);
    const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return {statusOf(error), outOfMemory ? "The machine ran out of memory." : error.what(),
            located ? located->file() : "", located ? located->line() : 0};
}

// A packet is "<id> <name> <body>", so that it can be routed, and a hello read, without decoding the body.
bool send(Channel& channel, const Packet& packet) {
    return channel.send(fmt::format("{} {} {}", packet.id, packet.name, packet.body));
}

std::optional<Packet> receive(Channel& channel) {
    const auto message = channel.receive();
    if (!message)
        return std::nullopt;
    const auto first = message->find(' ');
    const auto second = message->find(' ', first + 1);
    const auto id = parseCount(std::string_view(*message).substr(0, first));
    if (!id || second == std::string::npos)
        return std::nullopt;
    return Packet{*id, message->substr(first + 1, second - first - 1), message->substr(second + 1)};
}

std::string_view replyBody(const Packet& packet) {
    if (packet.is<Failure>()) {
        const auto failure = decode<Failure>(packet.body);
        throw RunError(failure.status, failure.message, failure.file, failure.line);
    }
    return packet.body;
}

void checkHello(const Packet& packet) {
    const Hello theirs = packet.is<Hello>() ? decode<Hello>(packet.body) : Hello{0, "of another kind"};
    if (theirs.protocol != kProtocolVersion)
        throw unavailable(
            "The worker is kpad {} with protocol {}, and this is {} with protocol {}. Use the same Kernelpad for both.",
            theirs.version, theirs.protocol, KERNELPAD_VERSION, kProtocolVersion);
}

void answerOthers(Channel& channel, const Packet& packet) {
    if (answer<Ping>(channel, packet, [](Ping) { return Nothing{}; }))
        return;
    send(channel, Packet::of(packet.id, Failure{.message = fmt::format("The worker does not know the request '{}'.",
                                                                       excerpt(packet.name))}));
}

} // namespace kpad::worker
