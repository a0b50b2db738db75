#pragma once

#include "core/data/number.h"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kpad::host {

/// Bytes of one of a unit's files.
struct Extent {
    std::uint32_t file = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    auto operator<=>(const Extent&) const = default;
};

struct Token {
    /// Each > is a token of its own, as it may close a template's arguments.
    enum class Kind : std::uint8_t { Name, Number, Quoted, Punctuation, Pragma, EndOfMacro };
    static constexpr std::uint32_t kNoUse = UINT32_MAX;

    std::string_view text;
    Kind kind = Kind::Punctuation;
    bool startsLine = false;
    bool isSpent = false; ///< The name of a macro that it came out of, which must not be expanded again.
    Extent extent;
    std::uint32_t use = kNoUse; ///< The outermost use of a macro that it came from.

    bool isName() const { return kind == Kind::Name; }
    bool operator==(std::string_view other) const { return text == other; }
    bool isOneOf(std::initializer_list<std::string_view> others) const;
    bool touches(const Token& next) const { return text.data() + text.size() == next.text.data(); }
};

using Tokens = std::vector<Token>;
using TokenSpan = std::span<const Token>;

/// The tokens refer to the text.
Tokens tokenize(std::string_view text, std::uint32_t file = 0);
std::string spell(TokenSpan tokens);

/// The index after the bracket that closes the one at `open`, or the size if none does.
std::size_t skipBrackets(TokenSpan tokens, std::size_t open);
/// The index after the > that closes the < at `open`; `open` itself if that seems to be a comparison.
std::size_t skipAngles(TokenSpan tokens, std::size_t open);
/// The index after a token, or after the whole group that it opens.
std::size_t skipGroup(TokenSpan tokens, std::size_t at);
/// What lies between the bracket or < at `open` and its partner.
TokenSpan inside(TokenSpan tokens, std::size_t open);
std::vector<TokenSpan> splitAtCommas(TokenSpan tokens);

bool isBuiltinType(std::string_view word);

/// Gives the value of a name, of "name.member" or of "sizeof type".
using ValueLookup = std::function<std::optional<Number>(const std::string&)>;
/// Nothing unless the tokens are plain arithmetic on what is known.
std::optional<Number> evaluateConstant(TokenSpan tokens, const ValueLookup& lookUp);

} // namespace kpad::host
