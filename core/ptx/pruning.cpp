#include "core/ptx/pruning.h"

#include "core/base/text.h"

#include <algorithm>

namespace kpad::ptx {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::string_view symbolAt(std::string_view line, std::size_t at) {
    line.remove_prefix(at);
    return {line.begin(), std::ranges::find_if_not(line, isIdentifierCharacter)};
}

/// Where the name stands that a line declares, if it declares one variable and nothing else.
std::size_t declaredAt(std::string_view line) {
    const auto at = line.starts_with(".global .align ") && line.ends_with(';') ? line.find(" _Z") : kNowhere;
    return at < line.find('=') ? at + 1 : kNowhere;
}

} // namespace

std::string withoutUnusedVariables(std::string_view text, std::set<std::string_view> wanted) {
    const auto lines = split(text, '\n');
    for (const std::string_view line : lines)
        for (auto at = line.find("_Z", declaredAt(line) + 1); at != kNowhere; at = line.find("_Z", at + 1))
            wanted.insert(symbolAt(line, at));
    std::string kept;
    for (const std::string_view line : lines)
        kept.append(declaredAt(line) == kNowhere || wanted.contains(symbolAt(line, declaredAt(line))) ? line : "")
            .append("\n");
    return kept;
}

} // namespace kpad::ptx
