#include "core/workers/wire.h"

#include "core/base/text.h"

namespace kpad::worker {
namespace {

bool startsAsPacket(std::string_view message) {
    const auto first = message.find_first_not_of("0123456789");
    if (first == 0 || first == std::string_view::npos || message[first] != ' ')
        return false;
    const auto second = message.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", first + 1);
    return second != first + 1 && second != std::string_view::npos && message[second] == ' ';
}

} // namespace

Failure Failure::from(const std::exception& error) {
    if (const auto* relayed = dynamic_cast<const WorkerError*>(&error))
        return relayed->failure;
    if (const auto* kernel = dynamic_cast<const engine::KernelError*>(&error))
        return {kernel->status(), kernel->what(), kernel->fault()};
    const bool outOfMemory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    return {statusOf(error), outOfMemory ? "The machine ran out of memory." : error.what()};
}

// A packet is "<id> <name> <body>", so that it can be routed, and a hello read, without decoding the body.
// A line end follows, because srun passes on only whole lines.
bool send(Channel& channel, const Packet& packet) {
    return channel.send(fmt::format("{} {} {}\n", packet.id, packet.name, packet.body));
}

std::optional<Packet> parsePacket(std::string message) {
    const auto first = message.find(' ');
    const auto second = message.find(' ', first + 1);
    const auto id = startsAsPacket(message) ? parseCount(std::string_view(message).substr(0, first)) : std::nullopt;
    if (!id)
        return std::nullopt;
    std::string name = message.substr(first + 1, second - first - 1);
    if (message.ends_with('\n'))
        message.pop_back();
    return Packet{*id, std::move(name), std::move(message.erase(0, second + 1))};
}

std::optional<Packet> receive(Channel& channel) {
    auto message = channel.receive(startsAsPacket);
    return message ? parsePacket(std::move(*message)) : std::nullopt;
}

std::string_view replyBody(const Packet& packet) {
    if (packet.is<Failure>())
        throw WorkerError(decode<Failure>(packet.body));
    return packet.body;
}

void checkHello(const Packet& packet) {
    const Hello theirs = packet.is<Hello>() ? decode<Hello>(packet.body) : Hello{0, "of another kind"};
    if (theirs.protocol != kProtocolVersion || theirs.version != KERNELPAD_VERSION)
        throw unavailable(
            "The worker is kpad {} with protocol {}, and this is {} with protocol {}. Use the same Kernelpad for both.",
            excerpt(theirs.version), theirs.protocol, KERNELPAD_VERSION, kProtocolVersion);
}

void answerOthers(Channel& channel, const Packet& packet) {
    if (answer<Ping>(channel, packet, [](Ping) { return Nothing{}; }))
        return;
    send(channel, Packet::of(packet.id, Failure{.message = fmt::format("The worker does not know the request '{}'.",
                                                                       excerpt(packet.name))}));
}

} // namespace kpad::worker
