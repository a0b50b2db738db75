#pragma once

#include "core/engine/address_space.h"
#include "core/program/debug_map.h"
#include "core/ptx/module.h"

namespace kpad::analysis {

using namespace engine;

/// A variable or a buffer, by the name and the type that the user knows it by.
struct NamedArray {
    std::string name;
    Field type;
    Window window = Window::Null; ///< Null for global memory.
    std::uint64_t start = 0;      ///< A generic address; for a local one, its offset in its routine's frame.
    std::uint32_t routine = 0;
    bool isDynamic = false; ///< The launch gives its size.

    bool holds(std::uint64_t offset, std::uint64_t bytes) const {
        return bytes <= type.size && offset <= type.size - bytes;
    }
    /// Whether the bytes belong to no member of a struct.
    bool isPadding(std::uint64_t offset, std::uint64_t bytes) const;
    /// "tile[3][17]", "points[2].x". The offset may lie outside it, on either side.
    std::string elementAt(std::uint64_t offset) const;
    Fault overrunAt(std::uint64_t offset) const;
};

Field arrayOf(Field element, std::uint64_t bytes);
/// A buffer's elements, or its structs, in one dimension, as a kernel indexes them.
Field elementOf(const ArrayForm& form, const Records& records);

/// The types of a function's variables, from the strides by which its code indexes them. NVRTC's DWARF leaves out the
/// __shared__ variables that are declared in a function.
std::map<std::string, Field> inferArrayTypes(const ptx::Function& function,
                                             const std::map<std::string, std::uint64_t>& sizes);

} // namespace kpad::analysis
