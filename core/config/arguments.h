#pragma once

#include "core/config/value.h"
#include "core/program/program.h"

#include <functional>

namespace kpad {

/// The value given for the `index`th of `fields`, in a table by name or an array by position; null if there is none.
const Value* valueFor(const Value& values, const std::vector<Field>& fields, std::size_t index);

/// What a pointer argument says: "src", "src + 4" or "null".
struct PointerText {
    std::string buffer; ///< Empty for null.
    std::string offset; ///< An expression with its sign, or empty.

    explicit PointerText(std::string_view text);
};

/// Calls `visit` for each pointer among `fields`, however deep, that is given a buffer. A texture
/// or a surface counts as a pointer to void. `offset` is the pointer's
/// place in the packed bytes.
using PointerVisitor = std::function<void(const Field& pointer, std::uint64_t offset, const std::string& buffer)>;
void forEachPointer(const std::vector<Field>& fields, const Value& values, const PointerVisitor& visit);

} // namespace kpad
