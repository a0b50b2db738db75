#include "core/engine/device_printf.h"

#include "core/base/basics.h"
#include "core/base/text.h"

#include <bit>
#include <cstdio>

namespace kpad::engine {
namespace {

/// Keeps a width such as %999999999d from taking the worker's memory.
constexpr std::int64_t kMaxWidth = 1 << 16;

template <class T>
std::string hostFormat(const std::string& specification, T value) {
    std::string text(static_cast<std::size_t>(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0)),
                     '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text;
}

std::string_view takeAny(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text.remove_prefix(taken.size());
    return taken;
}

/// A width or a precision, which * takes from the arguments; empty if there is none.
std::string takeAmount(std::string_view& text, const PrintfArguments& arguments) {
    if (text.starts_with('*')) {
        text.remove_prefix(1);
        return std::to_string(
            std::clamp<std::int64_t>(static_cast<std::int32_t>(arguments.next(4)), -kMaxWidth, kMaxWidth));
    }
    const std::string_view digits = takeAny(text, "0123456789");
    return digits.empty() ? ""
                          : std::to_string(std::min<std::uint64_t>(parseCount(digits).value_or(kMaxWidth), kMaxWidth));
}

/// `text` starts just after the %, and is left just after the conversion.
std::string convert(std::string_view& text, const PrintfArguments& arguments) {
    const std::string_view start = text;
    std::string specification = std::string("%").append(takeAny(text, "-+ #0"));
    if (const std::string width = takeAmount(text, arguments); width != "0")
        specification += width;
    if (text.starts_with('.')) {
        text.remove_prefix(1);
        if (const std::string precision = takeAmount(text, arguments); !precision.starts_with('-'))
            specification.append(".").append(precision);
    }
    const std::string_view length = takeAny(text, "hlzjtL");
    const char conversion = text.empty() ? '\0' : text.front();
    text.remove_prefix(text.empty() ? 0 : 1);

    if (contains(std::string_view("diouxX"), conversion)) {
        if (!length.empty() && !length.starts_with('h'))
            return hostFormat(specification + "ll" + conversion, static_cast<unsigned long long>(arguments.next(8)));
        return hostFormat(specification +
                              (length.empty()  ? ""
                               : length == "h" ? "h"
                                               : "hh") +
                              conversion,
                          static_cast<unsigned>(arguments.next(4)));
    }
    if (contains(std::string_view("fFeEgGaA"), conversion))
        return hostFormat(specification + conversion, std::bit_cast<double>(arguments.next(8)));
    switch (conversion) {
    case '%': return "%";
    case 'c': return hostFormat(specification + 'c', static_cast<int>(arguments.next(4)));
    case 'p': return hostFormat(specification + 'p', std::bit_cast<const void*>(arguments.next(8)));
    case 's': {
        const std::uint64_t address = arguments.next(8);
        return hostFormat(specification + 's', (address == 0 ? "(null)" : arguments.stringAt(address)).c_str());
    }
    default: return std::string("%").append(start.substr(0, start.size() - text.size()));
    }
}

} // namespace

std::string formatDevicePrintf(std::string_view format, const PrintfArguments& arguments) {
    std::string text;
    for (auto percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
        text += format.substr(0, percent);
        format.remove_prefix(percent + 1);
        text += convert(format, arguments);
    }
    return text.append(format);
}

} // namespace kpad::engine
