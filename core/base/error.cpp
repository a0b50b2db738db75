#include "core/base/error.h"

#include <array>
#include <cerrno>
#include <system_error>

namespace kpad {

std::string_view statusName(Status status) {
    constexpr std::array kNames{"ok", "failed", "bad-input", "compile-error", "fault", "unavailable"};
    return kNames.at(static_cast<std::size_t>(status));
}

Error systemError(Status status, std::string_view action) {
    const std::string reason = std::generic_category().message(errno);
    return {status, fmt::format("Could not {}: {}.", action, reason)};
}

Status statusOf(const std::exception& error) {
    const auto* ours = dynamic_cast<const Error*>(&error);
    return ours ? ours->status() : Status::Unavailable;
}

} // namespace kpad
