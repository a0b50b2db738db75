#include "core/data/records.h"

namespace kpad {

ArrayForm Records::formOfField(const ArrayForm& form, std::size_t field) const {
    ArrayForm result{fields.at(field).type, form.shape, form.columnMajor};
    if (form.shape.size() > 1 &&
        (form.columnMajor ? form.shape.front() : form.shape.back()) * sizeOf(form.type) == size)
        result.shape.erase(form.columnMajor ? result.shape.begin() : result.shape.end() - 1);
    else if (sizeOf(form.type) != size)
        result.shape = {form.bytes() / size};
    return result;
}

Bytes Records::gather(std::span<const std::byte> buffer, std::size_t field) const {
    const std::size_t bytes = sizeOf(fields.at(field).type);
    Bytes values(buffer.size() / size * bytes);
    for (std::size_t i = 0; i < buffer.size() / size; ++i)
        std::memcpy(&values[i * bytes], &buffer[i * size + fields[field].offset], bytes);
    return values;
}

Bytes Records::cells(std::span<const std::byte> buffer, std::size_t firstField, std::size_t count) const {
    constexpr std::size_t kCellBytes = 8;
    Bytes result(buffer.size() / size * count * kCellBytes);
    for (std::size_t cell = 0; cell < result.size() / kCellBytes; ++cell) {
        const RecordField& field = fields.at(firstField + cell % count);
        std::memcpy(&result[cell * kCellBytes], &buffer[cell / count * size + field.offset], sizeOf(field.type));
    }
    return result;
}

void Records::scatter(std::span<const std::byte> values, std::size_t field, std::span<std::byte> buffer) const {
    const std::size_t bytes = sizeOf(fields.at(field).type);
    for (std::size_t i = 0; i < buffer.size() / size; ++i)
        std::memcpy(&buffer[i * size + fields[field].offset], &values[i * bytes], bytes);
}

} // namespace kpad
