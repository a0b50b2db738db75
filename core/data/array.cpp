#include "core/data/array.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/ranges.h>

#include <numeric>

namespace kpad {

std::uint64_t ArrayForm::count() const {
    return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

Shape ArrayForm::strides() const {
    Shape result(shape.size());
    std::uint64_t stride = 1;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const std::size_t axis = columnMajor ? i : shape.size() - 1 - i;
        result[axis] = stride;
        stride *= shape[axis];
    }
    return result;
}

Shape ArrayForm::coordinates(std::uint64_t flatIndex) const {
    Shape result = strides();
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
        result[axis] = flatIndex / result[axis] % shape[axis];
    return result;
}

std::string ArrayForm::text() const {
    return fmt::format("{}{}{}", traitsOf(type).name, formatShape(shape), columnMajor ? " column-major" : "");
}

void ArrayForm::checkLimits() const {
    if (shape.size() > kMaxRank)
        throw badInput("The shape has {} dimensions; the limit is {}.", shape.size(), kMaxRank);
    auto size = static_cast<double>(sizeOf(type));
    for (const std::uint64_t extent : shape)
        size *= static_cast<double>(std::max<std::uint64_t>(extent, 1));
    if (size > static_cast<double>(kMaxArrayBytes))
        throw badInput("{} is larger than the limit of {} for one buffer.", text(), formatBytes(kMaxArrayBytes));
}

std::string formatShape(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape, ", "));
}

bool isFlat(const Shape& shape) {
    return std::ranges::count_if(shape, [](std::uint64_t extent) { return extent != 1; }) <= 1;
}

bool shapesAgree(Shape a, Shape b) {
    if (isFlat(a) || isFlat(b))
        return ArrayForm{.shape = a}.count() == ArrayForm{.shape = b}.count();
    std::erase(a, 1U);
    std::erase(b, 1U);
    return a == b;
}

void ArrayView::checkContains(const Slice& slice) const {
    if (contains(slice.counts, 0U))
        return;
    auto last = static_cast<double>(slice.start);
    for (std::size_t axis = 0; axis < 3; ++axis)
        last += static_cast<double>(slice.counts[axis] - 1) * static_cast<double>(slice.strides[axis]);
    if (last >= static_cast<double>(count()))
        throw badInput("The slice lies outside the buffer's {} elements.", count());
}

Bytes ArrayView::copy(const Slice& slice) const {
    checkContains(slice);
    const auto [planes, rows, columns] = slice.counts;
    if (static_cast<double>(planes) * static_cast<double>(rows) * static_cast<double>(columns) > kMaxSliceElements)
        throw badInput("A slice holds at most {} elements.", kMaxSliceElements);
    const std::size_t size = sizeOf(type);
    Bytes result(planes * rows * columns * size);
    std::byte* to = result.data();
    for (std::uint64_t line = 0; !result.empty() && line < planes * rows; ++line) {
        const std::byte* from = at(slice.start + line / rows * slice.strides[0] + line % rows * slice.strides[1]);
        for (std::uint64_t column = 0; column < columns; ++column, to += size)
            std::memcpy(to, from + column * slice.strides[2] * size, size);
    }
    return result;
}

void convertArray(const ArrayForm& fromForm, const std::byte* from, const ArrayForm& toForm, std::byte* to) {
    const bool reorder = !isFlat(fromForm.shape) && fromForm.columnMajor != toForm.columnMajor;
    const ArrayForm target{toForm.type, isFlat(toForm.shape) ? fromForm.shape : toForm.shape, toForm.columnMajor};
    const Shape fromStrides = fromForm.strides();
    const Shape toStrides = target.strides();
    const auto sourceOf = [&](std::uint64_t index) {
        std::uint64_t byRows = 0;
        for (std::size_t axis = 0; axis < toStrides.size(); ++axis)
            byRows = byRows * target.shape[axis] + index / toStrides[axis] % target.shape[axis];
        std::uint64_t source = 0;
        for (std::size_t axis = fromStrides.size(); axis-- > 0; byRows /= fromForm.shape[axis])
            source += byRows % fromForm.shape[axis] * fromStrides[axis];
        return source;
    };
    const std::size_t fromSize = sizeOf(fromForm.type);
    const std::size_t toSize = sizeOf(toForm.type);
    for (std::uint64_t index = 0, count = toForm.count(); index < count; ++index) {
        const std::uint64_t source = reorder ? sourceOf(index) : index;
        const std::byte* element = from + source * fromSize;
        if (fromForm.type == toForm.type)
            std::memcpy(to + index * toSize, element, toSize);
        else if (!storeIfFits(toForm.type, to + index * toSize, loadElement(fromForm.type, element)))
            throw badInput("its element {} is {}, which does not fit in {}.", formatShape(fromForm.coordinates(source)),
                           formatElement(fromForm.type, element), traitsOf(toForm.type).name);
    }
}

} // namespace kpad
