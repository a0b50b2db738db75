#include "core/data/zip_writer.h"

#include "core/base/basics.h"
#include "core/base/error.h"

#include <zip.h>

namespace kpad {

// The archive is made in memory, since libzip's own draft of a file would outlast Ctrl+C.
void writeZip(const fs::path& path, const std::vector<ZipEntry>& entries, bool compresses) {
    const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
        zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr),
                                                           zip_discard);
    if (!archive)
        throw std::bad_alloc();
    zip_source_keep(memory.get()); // The archive lets go of it too.
    const auto failure = [&] {
        return badInput("Could not write {}: {}.", path.string(), zip_strerror(archive.get()));
    };
    for (const auto& [name, parts] : entries) {
        std::vector<zip_buffer_fragment_t> fragments;
        for (const std::span<const std::byte> part : parts)
            if (!part.empty())
                fragments.push_back({reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(part.data())), part.size()});
        zip_source_t* source = zip_source_buffer_fragment(archive.get(), fragments.data(), fragments.size(), 0);
        const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) {
            zip_source_free(source);
            throw failure();
        }
        zip_set_file_compression(archive.get(), static_cast<zip_uint64_t>(index),
                                 compresses ? ZIP_CM_DEFAULT : ZIP_CM_STORE, 0);
    }
    if (zip_close(archive.get()) != 0)
        throw failure();
    std::ignore = archive.release(); // Closing has freed it.

    zip_stat_t status{};
    Bytes bytes(zip_source_stat(memory.get(), &status) == 0 ? status.size : 0);
    if (zip_source_open(memory.get()) != 0 || zip_source_read(memory.get(), bytes.data(), bytes.size()) <= 0)
        throw std::bad_alloc();
    writeFileAtomically(path, {bytes});
}

} // namespace kpad
