#pragma once

#include "core/data/array.h"
#include "core/support/files.h"

namespace kpad {

/// Reads only the header, and refuses one that claims more than the file holds.
ArrayForm readNpyForm(const fs::path& path);

/// The form in which a file's elements are taken for a buffer of `type`. NumPy has no bf16, so u16 holds its bits.
ArrayForm npyFormFor(ArrayForm stored, ElementType type);

/// Reads the file into an array of `form`, converting as convertArray does.
void readNpy(const fs::path& path, const ArrayForm& form, std::span<std::byte> into);

void writeNpy(const fs::path& path, const ArrayForm& form, std::span<const std::byte> elements);

} // namespace kpad
