#pragma once

#include "core/support/files.h"

#include <cstdint>
#include <string>

namespace kpad {

constexpr std::uint64_t kMaxTextFileBytes = 16 << 20;

/// How a text file was stored, so that it can be saved the same way.
struct TextFormat {
    enum class Encoding : std::uint8_t { Utf8, Utf8WithMark, Utf16Little, Utf16Big, Latin1 };
    Encoding encoding = Encoding::Utf8;
    bool crlf = false;
};

struct TextFile {
    std::string text; ///< UTF-8, with CRLF read as LF.
    TextFormat format;
};

TextFile decodeText(std::string_view bytes);
/// Text that Latin-1 cannot hold is stored as UTF-8 instead.
std::string encodeText(std::string_view text, TextFormat format);

TextFile readTextFile(const fs::path& path);

} // namespace kpad
