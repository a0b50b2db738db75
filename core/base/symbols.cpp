#include "core/base/symbols.h"

#include "core/base/text.h"

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace kpad {
namespace {

/// Where the parameter list of a demangled function starts; its length if there is none.
std::size_t parameterListStart(std::string_view declaration) {
    int depth = 0;
    for (std::size_t i = declaration.size(); declaration.ends_with(')') && i-- > 0;) {
        depth += declaration[i] == ')' ? 1 : 0;
        if (declaration[i] == '(' && --depth == 0)
            return i;
    }
    return declaration.size();
}

/// NVRTC wraps what has internal linkage in a namespace of its own, which the user never wrote.
std::string withoutHiddenScopes(std::string name) {
    for (const std::string_view scope : {"(anonymous namespace)", "_INTERNAL_", "_GLOBAL__N_"})
        for (auto at = name.find(scope); at != std::string::npos && name.find("::", at) != std::string::npos;
             at = name.find(scope))
            name.erase(at, name.find("::", at) + 2 - at);
    return name.starts_with("void ") ? name.substr(5) : name;
}

/// The demangler gives up on the very long symbols that CUTLASS makes. Their names can still be read from the front.
std::string leadingName(std::string_view symbol) {
    const bool isNested = symbol.starts_with("_ZN");
    std::string_view rest = symbol.substr(isNested ? 3 : 2);
    std::vector<std::string> parts;
    do {
        rest.remove_prefix(rest.starts_with('L') ? 1 : 0);
        const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
        const auto length = parseCount(rest.substr(0, digits));
        if (!length || *length > rest.size() - digits)
            break;
        parts.emplace_back(rest.substr(digits, *length));
        rest.remove_prefix(digits + *length);
    } while (isNested);
    return parts.empty() ? std::string(symbol) : join(parts, "::") + (rest.starts_with('I') ? kUnreadArguments : "");
}

} // namespace

std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z"))
        return symbol;
    int status = 0;
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status),
                                                      std::free);
    return withoutHiddenScopes(text ? text.get() : leadingName(symbol));
}

std::string plainName(const std::string& symbol) {
    const std::string declaration = demangle(symbol);
    return declaration.substr(0, parameterListStart(declaration));
}

std::string withReadableNames(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto wordLength =
            static_cast<std::size_t>(std::ranges::find_if_not(text, isIdentifierCharacter) - text.begin());
        const std::string_view piece = text.substr(0, std::max<std::size_t>(wordLength, 1));
        result += plainName(std::string(piece));
        text.remove_prefix(piece.size());
    }
    return result;
}

} // namespace kpad
