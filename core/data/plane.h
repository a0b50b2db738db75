#pragma once

#include "core/data/array.h"

namespace kpad {

/// A rectangle of a plane, taking every `step`th row and column.
struct PlaneWindow {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    std::uint64_t step = 1;

    bool holds(std::uint64_t atRow, std::uint64_t atColumn) const {
        return atRow >= row && atColumn >= column && (atRow - row) / step < rows &&
               (atColumn - column) / step < columns;
    }
    bool operator==(const PlaneWindow&) const = default;
};

/// An array, or a slice of one, seen as rows and columns. Strides are in elements.
struct Plane {
    std::uint64_t start = 0;
    std::uint64_t rows = 0;
    std::uint64_t columns = 0;
    std::uint64_t channels = 1;
    std::uint64_t rowStride = 0;
    std::uint64_t columnStride = 1;
    std::uint64_t channelStride = 0;
    std::uint64_t arrayCount = 0; ///< A wrapped line may end before its last row does.

    /// The last two dimensions, or with `colour` the last three, at the given indices of those before them.
    /// An array of fewer than two dimensions is wrapped into rows of `wrapWidth`.
    static Plane of(const ArrayForm& form, const Shape& leading, bool colour, std::uint64_t wrapWidth);

    std::uint64_t flatIndex(std::uint64_t row, std::uint64_t column) const {
        return start + row * rowStride + column * columnStride;
    }
    bool has(std::uint64_t row, std::uint64_t column) const {
        return row < rows && column < columns && flatIndex(row, column) < arrayCount;
    }
    /// The slices that hold a window's elements, row by row; a second one is a wrapped line's short last row.
    std::vector<Slice> slicesOf(const PlaneWindow& window) const;

    bool operator==(const Plane&) const = default;
};

/// Whether the last dimension looks like the channels of a picture.
bool looksLikeColour(const ArrayForm& form);
/// A width that makes a line of elements roughly square, and if possible leaves no short row.
std::uint64_t squareWidth(std::uint64_t count);
/// Reads a flat index, or one coordinate for each dimension between commas. Throws if that is no element.
std::uint64_t parseElementIndex(const ArrayForm& form, std::string_view text);

} // namespace kpad
