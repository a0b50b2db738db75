#include "core/compile/nvrtc_text.h"

#include "core/compile/header_files.h"
#include "core/compile/host/tokens.h"

#include <fmt/format.h>

namespace kpad {
namespace {

using host::Token;

/// Goes before the three octal digits of a character that a name cannot have.
constexpr std::string_view kEscape = "%kpad";
/// NVRTC takes this byte, which is ÿ in Latin-1, for the end of the text.
constexpr char kFalseEnd = '\xff';

bool isAwkward(char c) {
    return c == '"' || static_cast<unsigned char>(c) < ' ';
}

std::string lineDirectiveFor(const std::string& path) {
    const std::string tidy = tidyPath(path);
    if (tidy == path && !needsAlias(path))
        return {};
    std::string alias;
    for (const char c : tidy)
        alias += isAwkward(c) ? fmt::format("{}{:03o}", kEscape, int(c)) : std::string(c == '\\' ? 2 : 1, c);
    return fmt::format("#line 1 \"{}\"\n", alias);
}

/// To NVRTC any name that touches a string is its suffix. nvcc's preprocessor expands a macro there, as in
/// extern "C"__global__ and "%"PRId64; and a suffix of the user's begins with a single underscore.
bool isFalseSuffix(const Token& literal, const Token& name) {
    const bool isSuffix = name.isOneOf({"s", "sv"}) || (name.text.starts_with('_') && !name.text.starts_with("__"));
    return literal.kind == Token::Kind::Quoted && name.isName() && literal.touches(name) && !isSuffix;
}

template <class Spelling>
std::string replaceEscapes(std::string text, const Spelling& spell) {
    constexpr std::size_t kDigits = 3;
    for (auto at = text.find(kEscape); at != std::string::npos; at = text.find(kEscape, at + 1))
        if (const std::string digits = text.substr(at + kEscape.size(), kDigits);
            digits.size() == kDigits && digits.find_first_not_of("01234567") == std::string::npos)
            text.replace(at, kEscape.size() + kDigits, spell(digits));
    return text;
}

} // namespace

std::string textForNvrtc(const std::string& path, std::string_view text) {
    std::string result = lineDirectiveFor(path);
    std::size_t done = 0;
    const auto copyUpTo = [&](std::size_t end, std::string_view forFalseEnd) {
        for (; done < end; ++done)
            result += text[done] == kFalseEnd ? forFalseEnd : text.substr(done, 1);
    };
    const host::Tokens tokens = host::tokenize(text);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        copyUpTo(tokens[i].extent.begin, "?");
        if (i > 0 && isFalseSuffix(tokens[i - 1], tokens[i]) && !(i > 1 && tokens[i - 2] == "operator"))
            result += ' ';
        copyUpTo(tokens[i].extent.end, "\\377");
    }
    copyUpTo(text.size(), "?");
    return result;
}

bool needsAlias(std::string_view path) {
    return std::ranges::any_of(path, isAwkward);
}

std::string withoutAliases(std::string text) {
    return replaceEscapes(std::move(text), [](const std::string& digits) {
        return std::string(1, static_cast<char>(std::stoi(digits, nullptr, 8)));
    });
}

std::string withoutAliasesInPtx(std::string ptx) {
    return replaceEscapes(std::move(ptx), [](const std::string& digits) { return "\\" + digits; });
}

} // namespace kpad
