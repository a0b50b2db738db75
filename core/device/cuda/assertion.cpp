#include "core/base/text.h"
#include "core/device/cuda/cuda_device.h"

namespace kpad::cuda {
namespace {

/// Removes the text through `separator` from `rest`, and returns what stood before it.
std::string_view takeUntil(std::string_view& rest, std::string_view separator) {
    const auto at = std::min(rest.find(separator), rest.size());
    const std::string_view taken = rest.substr(0, at);
    rest.remove_prefix(std::min(at + separator.size(), rest.size()));
    return taken;
}

Dim3 parseIndex(std::string_view text) {
    Dim3 index{};
    for (std::uint32_t& part : index)
        part = static_cast<std::uint32_t>(parseCount(takeUntil(text, ",")).value_or(0));
    return index;
}

/// Reads the driver's "file:line: function: block: [0,0,0], thread: [1,0,0] Assertion `text` failed."
std::optional<engine::Fault> parseAssertion(std::string_view line) {
    const std::string_view place = takeUntil(line, ": ");
    takeUntil(line, "block: [");
    const std::string_view block = takeUntil(line, "], thread: [");
    const std::string_view thread = takeUntil(line, "] Assertion `");
    constexpr std::string_view kEnd = "` failed.";
    const auto colon = place.rfind(':');
    if (!line.ends_with(kEnd) || colon == std::string_view::npos)
        return std::nullopt;
    line.remove_suffix(kEnd.size());
    return engine::Fault{.kind = engine::Fault::Kind::Assertion,
                         .place = {std::string(place.substr(0, colon)),
                                   static_cast<int>(parseCount(place.substr(colon + 1)).value_or(0))},
                         .thread = {parseIndex(thread), parseIndex(block)},
                         .detail = std::string(line)};
}

} // namespace

std::optional<engine::Fault> takeFailedAssertion(std::string& printed) {
    std::optional<engine::Fault> first;
    std::vector<std::string> rest;
    for (const std::string_view line : split(printed, '\n')) {
        const auto assertion = parseAssertion(line);
        if (!assertion)
            rest.emplace_back(line);
        else if (!first)
            first = assertion;
    }
    printed = join(rest, "\n");
    return first;
}

} // namespace kpad::cuda
