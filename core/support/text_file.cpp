#include "core/support/text_file.h"

#include "core/support/error.h"

#include <iconv.h>

#include <algorithm>
#include <optional>

namespace kpad {
namespace {

using Encoding = TextFormat::Encoding;

struct Charset {
    Encoding encoding;
    const char* name;
    std::string_view mark;
};

// In the order in which they are tried. Any bytes at all are valid Latin-1.
constexpr Charset kCharsets[] = {{Encoding::Utf8WithMark, "UTF-8", "\xEF\xBB\xBF"},
                                 {Encoding::Utf16Little, "UTF-16LE", "\xFF\xFE"},
                                 {Encoding::Utf16Big, "UTF-16BE", "\xFE\xFF"},
                                 {Encoding::Utf8, "UTF-8", ""},
                                 {Encoding::Latin1, "ISO-8859-1", ""}};

std::optional<std::string> recode(std::string input, const char* from, const char* to) {
    iconv_t converter = ::iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        return std::nullopt;
    std::string output(2 * input.size() + 4, '\0');
    char* in = input.data();
    char* out = output.data();
    std::size_t inLeft = input.size();
    std::size_t outLeft = output.size();
    ::iconv(converter, &in, &inLeft, &out, &outLeft);
    ::iconv_close(converter);
    if (inLeft != 0)
        return std::nullopt;
    output.resize(output.size() - outLeft);
    return output;
}

} // namespace

TextFile decodeText(std::string_view bytes) {
    TextFile file;
    std::string decoded(bytes);
    for (const Charset& charset : kCharsets) {
        if (!bytes.starts_with(charset.mark))
            continue;
        if (auto text = recode(std::string(bytes.substr(charset.mark.size())), charset.name, "UTF-8")) {
            decoded = std::move(*text);
            file.format.encoding = charset.encoding;
            break;
        }
    }
    for (std::size_t i = 0; i < decoded.size(); ++i)
        if (decoded[i] != '\r' || decoded[i + 1] != '\n')
            file.text += decoded[i];
    const auto crlfLines = static_cast<std::ptrdiff_t>(decoded.size() - file.text.size());
    file.format.crlf = 2 * crlfLines > std::ranges::count(file.text, '\n');
    return file;
}

std::string encodeText(std::string_view text, TextFormat format) {
    std::string lines;
    for (const char c : text) {
        if (c == '\n' && format.crlf && !lines.ends_with('\r'))
            lines += '\r';
        lines += c;
    }
    const Charset& charset = *std::ranges::find(kCharsets, format.encoding, &Charset::encoding);
    const auto encoded = recode(lines, "UTF-8", charset.name);
    return encoded ? std::string(charset.mark) + *encoded : lines;
}

TextFile readTextFile(const fs::path& path) {
    TextFile file = decodeText(readFile(path, kMaxTextFileBytes));
    // Tools that write out NVRTC's PTX often keep its terminator.
    if (file.text.ends_with('\0'))
        file.text.pop_back();
    if (file.text.find('\0') != std::string::npos)
        throw badInput("{} is not a text file: it has NUL bytes in it.", path.string());
    return file;
}

} // namespace kpad
