#include "core/base/error.h"
#include "core/data/files/formats.h"
#include "core/data/zip_writer.h"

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

StoredArray openNpz(const DataFile& file, const ArraySpec& spec) {
    const auto archive = openArchive(file.path);
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i)
        if (const char* name = zip_get_name(archive.get(), static_cast<zip_uint64_t>(i), 0);
            name && std::string_view(name).ends_with(kEnding))
            names.emplace_back(name, std::strlen(name) - kEnding.size());
    if (names.empty())
        throw badInput(
            "it is a zip archive with no .npy in it. Save a PyTorch tensor as .safetensors, and a workbook as CSV.");
    const std::string member = chooseEntry(names, file, spec).append(kEnding);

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
    const std::string header = npyHeader(array.form);
    writeZip(path, {{array.name + std::string(kEnding), {std::as_bytes(std::span(header)), array.elements}}}, false);
}

} // namespace kpad::files
