#pragma once

#include "core/workers/message_list.h"
#include "core/workers/wire.h"

// Every type of message behind one interface, for the fuzzer and for the test that does a little of its work.
namespace kpad::worker {

/// A run with each of the parts that hold indices.
inline Run sampleRun() {
    const PackedBytes parameters{Bytes(16), {{.at = 0}, {.at = 8, .sampler = Sampler()}}};
    const PlannedBuffer buffer{
        .name = "a", .form = {ElementType::U8, {8}}, .records = {4, {{"x"}}}, .fieldSources = {{0, {}}}};
    return {.plan = {.buffers = {buffer},
                     .symbols = {{"s", parameters}},
                     .launches = {{.parameterOffsets = {0, 8}, .parameters = parameters}},
                     .swaps = {{0, 0}},
                     .expectations = {{}}}};
}

/// A valid one, with something in its lists.
template <class Message>
Message sampleOf() {
    if constexpr (std::is_same_v<Message, Run>)
        return sampleRun();
    else if constexpr (std::is_same_v<Message, OpenRun>)
        return {sampleRun()};
    else if constexpr (std::is_same_v<Message, Execute>)
        return {sampleRun(), {1}};
    else if constexpr (std::is_same_v<Message, Measure>)
        return {{sampleRun()}};
    else if constexpr (std::is_same_v<Message, DeviceList>)
        return {{cpuDeviceInfo()}};
    else if constexpr (std::is_same_v<Message, RunReport>)
        return {.failure = Failure(), .timings = {.launchMs = {1}}, .verdicts = {{1, {{}}}}, .unwritten = {0}};
    else if constexpr (std::is_same_v<Message, Measure::Reply>)
        return {{.milliseconds = {1, 2}, .launchMs = {1}, .throttled = {1}, .kernelMs = 1}};
    else if constexpr (std::is_same_v<Message, Program>)
        return {.diagnostics = {{}}, .kernels = {{.parameters = {{.children = {{}}}}}}, .variables = {{}}};
    else if constexpr (std::is_same_v<Message, CheckReport>)
        return {.findings = {{}}};
    else
        return {};
}

struct Codec {
    std::string_view name;
    std::string (*sample)();
    /// Decodes, and encodes again. Throws an Error if the bytes are refused.
    std::string (*echo)(std::string_view bytes);
};

#define KPAD_CODEC(Type)                                                                                               \
    {#Type, [] { return encode(sampleOf<Type>()); },                                                                   \
     [](std::string_view bytes) { return encode(decode<Type>(bytes)); }},
inline const std::vector<Codec> kCodecs{KPAD_MESSAGES(KPAD_CODEC)};
#undef KPAD_CODEC

/// Bytes must be refused, or give a message that can be passed on unchanged.
inline bool isRefusedOrStable(const Codec& codec, std::string_view bytes) {
    std::string accepted;
    try {
        accepted = codec.echo(bytes);
    } catch (const Error&) {
        return true;
    }
    return codec.echo(accepted) == accepted;
}

} // namespace kpad::worker
