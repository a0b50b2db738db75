#pragma once

#include "core/base/basics.h"
#include "core/data/element_type.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kpad {

using Shape = std::vector<std::uint64_t>;

constexpr std::uint64_t kMaxArrayBytes = 1ULL << 38;
constexpr std::size_t kMaxRank = 16;

/// What an array holds and how it is laid out. A flat index counts elements in memory order.
struct ArrayForm {
    ElementType type = ElementType::F32;
    Shape shape;
    bool columnMajor = false;

    std::uint64_t count() const;
    std::uint64_t bytes() const { return count() * sizeOf(type); }
    /// In elements, for each dimension.
    Shape strides() const;
    Shape coordinates(std::uint64_t flatIndex) const;
    /// "f32[480, 640]"
    std::string text() const;
    /// Throws if the rank or the size is past its limit, so that count() and bytes() cannot overflow afterwards.
    void checkLimits() const;

    bool operator==(const ArrayForm&) const = default;
};

/// "[480, 640]"
std::string formatShape(const Shape& shape);
/// Whether at most one of its extents is other than 1.
bool isFlat(const Shape& shape);
/// Whether they are the same but for extents of 1, or one is flat and has as many elements as the other.
bool shapesAgree(Shape a, Shape b);

/// A strided box of elements, slowest dimension first.
struct Slice {
    std::uint64_t start = 0;
    std::array<std::uint64_t, 3> counts{1, 1, 1};
    std::array<std::uint64_t, 3> strides{0, 0, 0};

    static Slice line(std::uint64_t start, std::uint64_t count, std::uint64_t stride = 1) {
        return {start, {1, 1, count}, {0, 0, stride}};
    }
    bool operator==(const Slice&) const = default;
};

constexpr std::uint64_t kMaxSliceElements = 1 << 25;

/// Elements that someone else owns.
struct ArrayView {
    ElementType type;
    std::span<const std::byte> bytes;

    std::uint64_t count() const { return bytes.size() / sizeOf(type); }
    const std::byte* at(std::uint64_t index) const { return bytes.data() + index * sizeOf(type); }
    /// Throws unless the slice lies inside the array.
    void checkContains(const Slice& slice) const;
    Bytes copy(const Slice& slice) const;
};

/// Copies between forms with the same number of elements, converting by value. Throws for the first element that the
/// new type cannot hold. From a flat form, or to the same order, an element keeps its flat index. Otherwise the array
/// is reshaped by rows, and laid out in the new order.
void convertArray(const ArrayForm& fromForm, const std::byte* from, const ArrayForm& toForm, std::byte* to);

} // namespace kpad
