#pragma once

#include "core/platform/channel.h"
#include "core/workers/messages.h"

namespace kpad::worker {

/// Defined for the messages and their replies. The form is MessagePack.
template <class Message>
std::string encode(const Message& message);
/// Throws if the bytes are not such a message, or if its parts contradict one another.
template <class Message>
Message decode(std::string_view bytes);

constexpr std::string_view kReplyName = "reply";
/// How a worker's first packet begins, in every version.
constexpr std::string_view kHelloStart = "0 hello ";

/// A message with the id that ties a reply to its request.
struct Packet {
    std::uint64_t id = 0;
    std::string name;
    std::string body;

    template <class Message>
    static Packet of(std::uint64_t id, const Message& message) {
        return {id, std::string(Message::kName), encode(message)};
    }

    template <class Message>
    bool is() const {
        return name == Message::kName;
    }
};

bool send(Channel& channel, const Packet& packet);
std::optional<Packet> parsePacket(std::string message);
/// Nothing when the other side has gone, or has sent what is no packet.
std::optional<Packet> receive(Channel& channel);

/// The body of a reply; a Failure is thrown as a WorkerError.
std::string_view replyBody(const Packet& packet);
/// Throws unless the packet is the hello of a worker of this very version.
void checkHello(const Packet& packet);

/// If the packet is a Request, sends handle(request) or its failure as the reply, and returns true.
template <class Request, class Handle>
bool answer(Channel& channel, const Packet& packet, const Handle& handle) {
    if (!packet.is<Request>())
        return false;
    try {
        send(channel, {packet.id, std::string(kReplyName),
                       encode<typename Request::Reply>(handle(decode<Request>(packet.body)))});
    } catch (const std::exception& error) {
        send(channel, Packet::of(packet.id, Failure::from(error)));
    }
    return true;
}

/// Answers a Ping, and refuses anything else.
void answerOthers(Channel& channel, const Packet& packet);

} // namespace kpad::worker
