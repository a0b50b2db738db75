#include "core/shim/fat_binary.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/platform/host.h"
#include <bit>

namespace kpad::shim {
namespace {

constexpr const char* kMagic = "\x50\xed\x55\xba";
constexpr const char* kWrapperMagic = "\xb1\x43\x62\x46";

struct Header {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t headerBytes;
    std::uint64_t bytes;
};

struct Entry {
    static constexpr std::uint16_t kPtx = 1;
    static constexpr std::uint64_t kLz4 = 0x2000;
    static constexpr std::uint64_t kZstd = 0x8000;

    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t headerBytes;
    std::uint64_t bytes;
    std::uint32_t packedBytes;
    std::array<std::uint32_t, 2> unread;
    std::int32_t architecture;
    std::uint64_t name;
    std::uint64_t flags;
    std::uint64_t alsoUnread;
    std::uint64_t unpackedBytes;
};

void expect(bool holds) {
    if (!holds)
        throw badInput("The fat binary is damaged or cut short.");
}

template <class T>
T startOf(std::string_view bytes) {
    expect(bytes.size() >= sizeof(T));
    return loadAs<T>(reinterpret_cast<const std::byte*>(bytes.data()));
}

// Few programs need either library, so neither is linked.
std::string unpack(const Entry& entry, std::string_view payload) {
    if ((entry.flags & (Entry::kLz4 | Entry::kZstd)) == 0)
        return std::string(payload);
    expect(entry.packedBytes <= payload.size() && entry.unpackedBytes < 1U << 30);
    std::string text(entry.unpackedBytes, '\0');
    if ((entry.flags & Entry::kZstd) != 0) {
        std::size_t (*decompress)(void*, std::size_t, const void*, std::size_t) = nullptr;
        SharedLibrary("libzstd.so.1").resolve(decompress, "ZSTD_decompress");
        expect(decompress(text.data(), text.size(), payload.data(), entry.packedBytes) <= text.size());
    } else {
        int (*decompress)(const char*, char*, int, int) = nullptr;
        SharedLibrary("liblz4.so.1").resolve(decompress, "LZ4_decompress_safe");
        const auto packed = std::span(payload).first(entry.packedBytes);
        expect(decompress(packed.data(), text.data(), static_cast<int>(packed.size()), static_cast<int>(text.size())) >=
               0);
    }
    return text;
}

} // namespace

bool isFatBinary(std::string_view bytes) {
    return bytes.starts_with(kMagic);
}

std::string_view fatBinaryAt(const void* image) {
    const auto* start = static_cast<const char*>(image);
    if (std::strncmp(start, kWrapperMagic, 4) == 0)
        start = std::bit_cast<const char*>(startOf<std::uintptr_t>({start + 8, sizeof start}));
    if (!start || std::strncmp(start, kMagic, 4) != 0)
        return {};
    const auto header = startOf<Header>({start, sizeof(Header)});
    return {start, header.headerBytes + header.bytes};
}

std::string ptxInFatBinary(std::string_view bytes, int architecture) {
    const auto header = startOf<Header>(bytes);
    expect(header.headerBytes <= bytes.size() && header.bytes <= bytes.size() - header.headerBytes);
    std::string text;
    int latest = 0;
    for (bytes = bytes.substr(header.headerBytes, header.bytes); !bytes.empty();) {
        const auto entry = startOf<Entry>(bytes);
        expect(entry.headerBytes >= sizeof entry && entry.headerBytes <= bytes.size() &&
               entry.bytes <= bytes.size() - entry.headerBytes);
        if (entry.kind == Entry::kPtx && entry.architecture <= architecture && entry.architecture > latest) {
            std::string candidate = unpack(entry, bytes.substr(entry.headerBytes, entry.bytes));
            const bool isTied = candidate.find(fmt::format(".target sm_{}a", entry.architecture)) != std::string::npos;
            if (!isTied || entry.architecture == architecture) {
                text = std::move(candidate);
                latest = entry.architecture;
            }
        }
        bytes.remove_prefix(entry.headerBytes + entry.bytes);
    }
    return text.substr(0, text.find('\0'));
}

} // namespace kpad::shim
