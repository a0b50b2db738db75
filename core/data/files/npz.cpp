#include "core/data/files/formats.h"
#include "core/support/error.h"

#include <zip.h>

namespace kpad::files {
namespace {

constexpr std::string_view kEnding = ".npy";
/// Deflate packs no more than this many bytes into one.
constexpr std::uint64_t kBestCompression = 1032;

std::shared_ptr<zip_t> openArchive(const fs::path& path) {
    int code = 0;
    zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code);
    if (!archive)
        throw badInput("it is cut short, damaged, or no .npz archive.");
    return {archive, zip_discard};
}

} // namespace

StoredArray openNpz(const DataFile& file, const ArrayWish& wish) {
    const auto archive = openArchive(file.path);
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i)
        if (const char* name = zip_get_name(archive.get(), static_cast<zip_uint64_t>(i), 0);
            name && std::string_view(name).ends_with(kEnding))
            names.emplace_back(name, std::strlen(name) - kEnding.size());
    if (names.empty())
        throw badInput(
            "it is a zip archive with no .npy in it. Save a PyTorch tensor as .safetensors, and a workbook as CSV.");
    const std::string member = chooseEntry(names, file, wish).append(kEnding);

    zip_stat_t status{};
    zip_file_t* opened = zip_stat(archive.get(), member.c_str(), 0, &status) == 0
                             ? zip_fopen(archive.get(), member.c_str(), 0)
                             : nullptr;
    if (!opened)
        throw badInput("{} cannot be opened: {}.", member, zip_strerror(archive.get()));
    const std::shared_ptr<zip_file_t> stream(opened, [archive](zip_file_t* handle) { zip_fclose(handle); });
    if (status.comp_size > InputFile(file.path).size() ||
        status.size / (status.comp_method == ZIP_CM_STORE ? 1 : kBestCompression) > status.comp_size)
        throw badInput("it claims {} bytes for {}, which is more than it can hold.", status.size, member);

    const auto read = [stream](std::span<std::byte> into) {
        while (!into.empty()) {
            const zip_int64_t count = zip_fread(stream.get(), into.data(), std::min<std::size_t>(into.size(), 1 << 24));
            if (count <= 0)
                throw badInput("it is damaged or cut short.");
            into = into.subspan(static_cast<std::size_t>(count));
        }
    };
    StoredArray stored = openNpyStream(read, status.size);
    stored.read = [stream, readElements = std::move(stored.read)](std::span<std::byte> into) {
        readElements(into);
        // The checksum is compared only at the end.
        if (std::byte spare{}; zip_fread(stream.get(), &spare, 1) < 0)
            throw badInput("it is damaged: {}.", zip_file_strerror(stream.get()));
    };
    return stored;
}

void writeNpz(const fs::path& path, const NamedArray& array) {
    std::string header = npyHeader(array.form);
    const std::array<zip_buffer_fragment_t, 2> parts{
        {{reinterpret_cast<zip_uint8_t*>(header.data()), header.size()},
         {reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(array.elements.data())), array.elements.size()}}};
    // In memory, since libzip's own draft of a file would outlast Ctrl+C.
    const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> memory(
        zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
    zip_source_keep(memory.get()); // The archive lets go of it too.
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(zip_open_from_source(memory.get(), ZIP_TRUNCATE, nullptr),
                                                           zip_discard);
    if (!archive)
        throw badInput("Could not write {}.", path.string());
    zip_source_t* source = zip_source_buffer_fragment(archive.get(), parts.data(), array.elements.empty() ? 1 : 2, 0);
    const zip_int64_t index =
        zip_file_add(archive.get(), (array.name + std::string(kEnding)).c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0)
        zip_source_free(source);
    if (index < 0 || zip_set_file_compression(archive.get(), static_cast<zip_uint64_t>(index), ZIP_CM_STORE, 0) != 0 ||
        zip_close(archive.get()) != 0)
        throw badInput("Could not write {}: {}.", path.string(), zip_strerror(archive.get()));
    std::ignore = archive.release(); // Closing has freed it.

    zip_stat_t status{};
    Bytes bytes(zip_source_stat(memory.get(), &status) == 0 ? status.size : 0);
    if (zip_source_open(memory.get()) != 0 || zip_source_read(memory.get(), bytes.data(), bytes.size()) <= 0)
        throw unavailable("Could not write {}: there is no room to encode it.", path.string());
    writeFileAtomically(path, {bytes});
}

} // namespace kpad::files
