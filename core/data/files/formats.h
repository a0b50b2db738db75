#pragma once

#include "core/data/array_file.h"

#include <functional>

// One reader and one writer for each format. A reader's errors continue the words "Could not read FILE: ".

namespace kpad::files {

/// An array whose header has been read and checked against the file's size.
struct StoredArray {
    ArrayForm form;
    std::function<void(std::span<std::byte>)> read; ///< May be called once.
};

struct NamedArray {
    std::string name;
    ArrayForm form;
    std::span<const std::byte> elements;
    bool stretches = false;
};

/// Reads a .npy from any stream of `size` bytes.
StoredArray openNpyStream(const std::function<void(std::span<std::byte>)>& read, std::uint64_t size);
std::string npyHeader(const ArrayForm& form);

/// The one of an archive's arrays that is meant.
std::string chooseEntry(const std::vector<std::string>& names, const DataFile& file, const ArraySpec& spec);

StoredArray openNpy(const DataFile& file, const ArraySpec& spec);
StoredArray openNpz(const DataFile& file, const ArraySpec& spec);
StoredArray openSafetensors(const DataFile& file, const ArraySpec& spec);
StoredArray openTable(const DataFile& file, const ArraySpec& spec);
StoredArray openPicture(const DataFile& file, const ArraySpec& spec);
StoredArray openRaw(const DataFile& file, const ArraySpec& spec);

void writeNpy(const fs::path& path, const NamedArray& array);
void writeNpz(const fs::path& path, const NamedArray& array);
void writeSafetensors(const fs::path& path, const NamedArray& array);
void writeTable(const fs::path& path, const NamedArray& array);
void writeRecordTable(const fs::path& path, const Records& records, std::span<const std::byte> structs);
void writePicture(const fs::path& path, const NamedArray& array);
void writeRaw(const fs::path& path, const NamedArray& array);

} // namespace kpad::files
