#include "core/data/plane.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <cmath>

namespace kpad {

Plane Plane::of(const ArrayForm& form, const Shape& leading, bool colour, std::uint64_t wrapWidth) {
    Plane plane{.arrayCount = form.count()};
    if (form.shape.size() < 2) {
        plane.columns = plane.rowStride = std::max<std::uint64_t>(std::min(wrapWidth, form.count()), 1);
        plane.rows = ceilDiv(form.count(), plane.columns);
        return plane;
    }
    const Shape strides = form.strides();
    colour = colour && looksLikeColour(form);
    const std::size_t rowAxis = form.shape.size() - (colour ? 3 : 2);
    for (std::size_t axis = 0; axis < std::min(rowAxis, leading.size()); ++axis)
        plane.start += std::min(leading[axis], form.shape[axis] - 1) * strides[axis];
    plane.rows = form.count() == 0 ? 0 : form.shape[rowAxis];
    plane.columns = form.shape[rowAxis + 1];
    plane.rowStride = strides[rowAxis];
    plane.columnStride = strides[rowAxis + 1];
    plane.channels = colour ? 3 : 1;
    plane.channelStride = strides.back();
    return plane;
}

std::vector<Slice> Plane::slicesOf(const PlaneWindow& window) const {
    if (window.rows == 0 || window.columns == 0)
        return {};
    Slice whole{flatIndex(window.row, window.column),
                {window.rows, window.columns, channels},
                {window.step * rowStride, window.step * columnStride, channelStride}};
    const std::uint64_t lastRow = window.row + (window.rows - 1) * window.step;
    if (has(lastRow, window.column + (window.columns - 1) * window.step))
        return {whole};
    --whole.counts[0];
    const std::uint64_t restStart = flatIndex(lastRow, window.column);
    return {whole,
            Slice::line(restStart, ceilDiv(arrayCount - std::min(restStart, arrayCount), window.step), window.step)};
}

bool looksLikeColour(const ArrayForm& form) {
    return form.shape.size() >= 3 && (form.shape.back() == 3 || form.shape.back() == 4);
}

std::uint64_t squareWidth(std::uint64_t count) {
    const auto root =
        std::max<std::uint64_t>(static_cast<std::uint64_t>(std::ceil(std::sqrt(static_cast<double>(count)))), 1);
    for (std::uint64_t width = root; width <= 2 * root; ++width)
        if (count % width == 0)
            return width;
    return root;
}

std::uint64_t parseElementIndex(const ArrayForm& form, std::string_view text) {
    std::string plain(text);
    std::erase_if(plain, [](char c) { return c == '[' || c == ']'; });
    const auto parts = splitList(plain);
    const bool isFlat = parts.size() == 1;
    if (!isFlat && parts.size() != form.shape.size())
        throw badInput("Give a flat index, or {} between commas.", countOf(form.shape.size(), "coordinate"));
    std::uint64_t index = 0;
    for (std::size_t axis = 0; axis < parts.size(); ++axis) {
        const std::uint64_t extent = isFlat ? form.count() : form.shape[axis];
        const std::uint64_t value = parseCount(parts[axis]).value_or(extent);
        if (value >= extent)
            throw badInput("'{}' is not a whole number below {}.", excerpt(parts[axis]), extent);
        index += value * (isFlat ? 1 : form.strides()[axis]);
    }
    return index;
}

} // namespace kpad
