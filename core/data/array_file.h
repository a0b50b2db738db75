#pragma once

#include "core/data/records.h"
#include "core/platform/files.h"

// Arrays in the files that people keep them in: .npy, .npz, .safetensors, CSV and TSV, PNG and JPEG, and raw bytes.

namespace kpad {

/// A file, and for one that holds several arrays or columns, the one that is meant: "weights.npz:bias".
struct DataFile {
    explicit DataFile(const fs::path& reference);

    fs::path path;
    std::string entry;
};

/// What the buffer asks for, where a file leaves it open.
struct ArraySpec {
    std::string name;                ///< Picks an archive's array if the file's reference names none.
    std::optional<ElementType> type; ///< For a file that has no type of its own.
    Shape shape;
    std::uint64_t scalarsPerElement = 1; ///< 4 for a float4.
    Records records{};                   ///< For a buffer of mixed structs, whose fields are a table's columns.
    bool takesBits = false;              ///< The file's bytes are elements of `type`, whatever it says of them.

    bool operator==(const ArraySpec&) const = default;
};

/// Whether the text ends as the name of a data file does.
bool namesDataFile(std::string_view text);

/// Refuses a file whose header claims more than it holds, before anything is allocated.
ArrayForm readArrayForm(const DataFile& file, const ArraySpec& spec = {});

/// Reads the file into an array of `form`, converting as convertArray does.
void readArray(const DataFile& file, const ArraySpec& spec, const ArrayForm& form, std::span<std::byte> into);

/// The path's ending chooses the format. `name` is the array's in an archive. A table shows mixed structs by field.
/// With `stretches`, a picture runs from the least value, as black, to the greatest.
void writeArray(const fs::path& path, const std::string& name, const ArrayForm& form,
                std::span<const std::byte> elements, const Records& records = {}, bool stretches = false);

} // namespace kpad
