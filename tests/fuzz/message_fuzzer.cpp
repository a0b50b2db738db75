#include "tests/fuzz/message_codecs.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

// A peer on another machine may send any bytes. The first byte of an input chooses the type of message that the rest is
// read as. It needs no corpus, since it brings in a sample of each type itself. tests/fuzz/run builds it with
// libFuzzer.

namespace {

using namespace kpad;
using worker::kCodecs;

void readAsStream(std::string_view bytes) {
    Descriptor file(::memfd_create("stream", 0));
    if (!file.write(std::as_bytes(std::span(bytes))) || ::lseek(file.number(), 0, SEEK_SET) != 0)
        std::abort();
    Channel channel(std::move(file), {});
    try {
        while (const auto packet = worker::receive(channel))
            packet->is<worker::Hello>() ? worker::checkHello(*packet) : void(worker::replyBody(*packet));
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer.
    }
}

std::string sampleStream() {
    const std::string packet = std::string(worker::kHelloStart) + worker::encode(worker::Hello{}) + '\n';
    return static_cast<char>(packet.size()) + std::string(3, '\0') + packet;
}

} // namespace

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
    constexpr unsigned kMutationsPerSample = 256;
    if (seed % kMutationsPerSample != 0)
        return LLVMFuzzerMutate(data, size, maxSize);
    const std::size_t type = seed / kMutationsPerSample % (kCodecs.size() + 1);
    const std::string sample =
        static_cast<char>(type) + (type < kCodecs.size() ? kCodecs[type].sample() : sampleStream());
    return sample.copy(reinterpret_cast<char*>(data), maxSize);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    if (size == 0)
        return 0;
    const std::string_view bytes(reinterpret_cast<const char*>(data) + 1, size - 1);
    if (data[0] >= kCodecs.size())
        readAsStream(bytes);
    else if (!worker::isRefusedOrStable(kCodecs[data[0]], bytes))
        std::abort();
    return 0;
}
