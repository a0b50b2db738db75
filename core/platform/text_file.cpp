#include "core/platform/text_file.h"

#include "core/base/error.h"

#include <iconv.h>

#include <algorithm>

namespace kpad {
namespace {

using namespace std::string_view_literals;
using Encoding = TextFormat::Encoding;

struct Charset {
    Encoding encoding;
    std::string_view mark;
    const char* name; ///< Null for UTF-8, which is taken as it is.
};

// A mark comes before any that it starts with.
constexpr Charset kCharsets[] = {
    {Encoding::Utf32Little, "\xFF\xFE\0\0"sv, "UTF-32LE"}, {Encoding::Utf32Big, "\0\0\xFE\xFF"sv, "UTF-32BE"},
    {Encoding::Utf16Little, "\xFF\xFE", "UTF-16LE"},       {Encoding::Utf16Big, "\xFE\xFF", "UTF-16BE"},
    {Encoding::Utf8WithMark, "\xEF\xBB\xBF", nullptr},     {Encoding::Utf8, "", nullptr}};

std::string recode(std::string input, const char* from, const char* to, std::size_t mostBytes) {
    iconv_t converter = ::iconv_open(to, from);
    if (reinterpret_cast<std::intptr_t>(converter) == -1)
        throw systemError(Status::Unavailable, fmt::format("convert {} to {}", from, to));
    std::string output(mostBytes, '\0');
    char* in = input.data();
    char* out = output.data();
    std::size_t inLeft = input.size();
    std::size_t outLeft = output.size();
    ::iconv(converter, &in, &inLeft, &out, &outLeft);
    ::iconv_close(converter);
    output.resize(output.size() - outLeft);
    if (inLeft != 0)
        throw badInput("line {} is not valid {}.", std::ranges::count(output, '\n') + 1, from);
    return output;
}

/// Makes every line end LF, and returns the first as it was. Text mode on Windows turns CRLF into CR CR LF.
std::string_view unifyLineEnds(std::string& text) {
    const std::size_t first = text.find_first_of("\r\n");
    std::string_view lineEnd = "\n";
    std::size_t kept = text.find('\r');
    if (kept == std::string::npos)
        return lineEnd;
    for (std::size_t at = kept; at < text.size(); ++at) {
        if (text[at] != '\r') {
            text[kept++] = text[at];
            continue;
        }
        const std::size_t rest = text[at + 1] == '\n' ? 1 : text.compare(at + 1, 2, "\r\n") == 0 ? 2 : 0;
        if (at == first)
            lineEnd = rest == 0 ? "\r" : "\r\n";
        text[kept++] = '\n';
        at += rest;
    }
    text.resize(kept);
    return lineEnd;
}

} // namespace

TextFile decodeText(std::string bytes) {
    const Charset& charset =
        *std::ranges::find_if(kCharsets, [&](const Charset& each) { return bytes.starts_with(each.mark); });
    bytes.erase(0, charset.mark.size());
    const std::size_t mostBytes = bytes.size() / 2 * 3;
    TextFile file{charset.name ? recode(std::move(bytes), charset.name, "UTF-8", mostBytes) : std::move(bytes)};
    file.format = {charset.encoding, unifyLineEnds(file.text)};
    return file;
}

std::string encodeText(std::string_view text, TextFormat format) {
    std::string lines;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n')
            lines += format.lineEnd;
        else if (text.substr(at, 2) != "\r\n")
            lines += text[at];
    }
    const Charset& charset = *std::ranges::find(kCharsets, format.encoding, &Charset::encoding);
    return std::string(charset.mark) + (charset.name ? recode(lines, "UTF-8", charset.name, 4 * lines.size()) : lines);
}

TextFile readTextFile(const fs::path& path) {
    std::string bytes = readFile(path, kMaxTextFileBytes);
    TextFile file;
    try {
        file = decodeText(std::move(bytes));
    } catch (const Error& error) {
        throw badInput("{}: {}", path.string(), error.what());
    }
    // Tools that write out NVRTC's PTX often keep its terminator.
    if (file.text.ends_with('\0'))
        file.text.pop_back();
    if (file.text.find('\0') != std::string::npos)
        throw badInput("{} is not a text file: it has NUL bytes in it.", path.string());
    return file;
}

} // namespace kpad
