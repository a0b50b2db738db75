#include "core/base/serialization.h"
#include "core/workers/message_list.h"
#include "core/workers/validation.h"
#include "core/workers/wire.h"

namespace kpad::worker {
namespace {

constexpr auto kCheck = []<class T>(const T& value) {
    if constexpr (std::is_enum_v<T>)
        require(value <= lastOf(value), "a kind");
    else
        validate(value);
};

Error damaged(const std::exception& error) {
    return unavailable("A message between Kernelpad's processes was damaged: {}", error.what());
}

} // namespace

// A hello alone names its fields, so that a worker of any version can be told that it is the wrong one.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Hello, protocol, version)

template <class Message>
std::string encode(const Message& message) {
    std::string bytes;
    if constexpr (std::is_same_v<Message, Hello>)
        nlohmann::json::to_msgpack(message, bytes);
    else if constexpr (!std::is_empty_v<Message>)
        nlohmann::json::to_msgpack(toJson(message), bytes);
    return bytes;
}

template <class Message>
Message decode(std::string_view bytes) try {
    Message message{};
    if constexpr (!std::is_empty_v<Message>) {
        validateNesting(bytes);
        const auto json = nlohmann::json::from_msgpack(bytes);
        if constexpr (std::is_same_v<Message, Hello>)
            json.get_to(message);
        else
            fromJson(json, message, kCheck);
    }
    return message;
} catch (const nlohmann::json::exception& error) {
    throw damaged(error);
} catch (const std::out_of_range& error) {
    throw damaged(error);
}

#define KPAD_INSTANTIATE(Type)                                                                                         \
    template std::string encode<Type>(const Type&);                                                                    \
    template Type decode<Type>(std::string_view);
KPAD_MESSAGES(KPAD_INSTANTIATE)

} // namespace kpad::worker
