#pragma once

#include "core/config/plan.h"
#include "core/program/program.h"

// How the type of a buffer must suit `element`, which is what a parameter points to or a variable holds.

namespace kpad {

/// The type of a buffer that has none of its own. For a struct of mixed types, that is bytes.
ElementType storageTypeOf(const Field& element);

/// The same for a buffer with a file that holds `stored`. It is the file's own type where bits are what is meant.
ElementType typeForFile(const Field& element, const ArrayForm& stored);

/// Throws if the kernel would read the buffer's bits as other numbers than it holds.
void requireMatch(const PlannedBuffer& buffer, const Field& element, const std::string& typeName);

} // namespace kpad
