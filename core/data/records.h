#pragma once

#include "core/data/array.h"

namespace kpad {

constexpr std::size_t kMaxRecordFields = 256;

/// A scalar in a struct, by its path: "position.x", "weights[2]".
struct RecordField {
    std::string name;
    ElementType type = ElementType::U8;
    std::uint64_t offset = 0;

    bool operator==(const RecordField&) const = default;
};

/// How a buffer's bytes divide into structs.
struct Records {
    std::uint64_t size = 0;
    std::vector<RecordField> fields; ///< Empty if it does not hold structs.

    /// Whether a buffer of `form` is only bytes without these fields, and they are all that it has.
    bool areNeededFor(const ArrayForm& form) const {
        return form.type == ElementType::U8 && !fields.empty() && fields.size() < kMaxRecordFields;
    }
    /// The form that one field of every struct makes, in a buffer of `form`.
    ArrayForm formOfField(const ArrayForm& form, std::size_t field) const;
    Bytes gather(std::span<const std::byte> buffer, std::size_t field) const;
    /// Some neighbouring fields of every struct, each padded to 8 bytes.
    Bytes cells(std::span<const std::byte> buffer, std::size_t firstField, std::size_t count) const;
    void scatter(std::span<const std::byte> values, std::size_t field, std::span<std::byte> buffer) const;

    bool operator==(const Records&) const = default;
};

} // namespace kpad
