#pragma once

#include "core/base/error.h"

namespace kpad {

/// A file's bytes could not be had. The message names the file.
struct ReadError : Error {
    explicit ReadError(const Error& cause) : Error(cause) {}
};

} // namespace kpad
