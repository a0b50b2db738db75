#pragma once

#include "core/platform/files.h"

#include <cstdint>
#include <string>

namespace kpad {

constexpr std::uint64_t kMaxTextFileBytes = 16 << 20;

/// How a text file was stored, so that it can be saved the same way.
struct TextFormat {
    enum class Encoding : std::uint8_t { Utf8, Utf8WithMark, Utf16Little, Utf16Big, Utf32Little, Utf32Big };
    Encoding encoding = Encoding::Utf8;
    std::string_view lineEnd = "\n"; ///< That of its first line.
};

struct TextFile {
    /// UTF-8, with every line end read as LF. Bytes that are not UTF-8, as in a Latin-1 comment, stay as they are.
    std::string text;
    TextFormat format;
};

/// The bytes are UTF-8, unless a byte-order mark says otherwise. Throws if they are not what such a mark says.
TextFile decodeText(std::string bytes);
std::string encodeText(std::string_view text, TextFormat format);

TextFile readTextFile(const fs::path& path);

} // namespace kpad
