#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace kpad {

/// How a request ended. The values are kpad's exit codes.
enum class Status : std::uint8_t { Ok = 0, Failed = 1, BadInput = 2, CompileError = 3, Fault = 4, Unavailable = 5 };

std::string_view statusName(Status status);

/// A failure whose message is ready to show to the user.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& message) : std::runtime_error(message), m_status(status) {}
    Status status() const { return m_status; }

private:
    Status m_status;
};

template <class... Args>
Error badInput(fmt::format_string<Args...> format, Args&&... args) {
    return {Status::BadInput, fmt::format(format, std::forward<Args>(args)...)};
}

template <class... Args>
Error unavailable(fmt::format_string<Args...> format, Args&&... args) {
    return {Status::Unavailable, fmt::format(format, std::forward<Args>(args)...)};
}

/// For work that the user stopped, or that a later request replaced.
inline Error stopped() {
    return {Status::Fault, "Stopped."};
}

/// "Could not <action>: <the reason in errno>."
Error systemError(Status status, std::string_view action);

/// An Error's own status; any other exception is a failure of the machinery.
Status statusOf(const std::exception& error);

} // namespace kpad
