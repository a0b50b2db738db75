// A hand-out as a zip archive: handout.toml, and the files under files/.
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/header_files.h"
#include "core/config/launch_file.h"
#include "core/config/toml_layout.h"
#include "core/data/zip_writer.h"
#include "core/features/lessons/handout.h"

#include <zip.h>

#include <algorithm>
#include <memory>

namespace kpad {
namespace {

constexpr const char* kManifest = "handout.toml";
constexpr std::string_view kFiles = "files/";
constexpr std::uint64_t kMaxManifestBytes = 64 << 10;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

/// Whether it is relative, and stays below where it starts on any system.
bool isPlainPath(std::string_view name) {
    const auto isOdd = [](unsigned char c) { return c < ' ' || c == '\\'; };
    const auto leaves = [](std::string_view part) { return part.empty() || part == "." || part == ".."; };
    return !name.empty() && std::ranges::none_of(name, isOdd) && std::ranges::none_of(split(name, '/'), leaves);
}

void requirePlainPath(std::string_view name) {
    if (!isPlainPath(name))
        throw badInput("'{}' is not a plain path inside the archive.", excerpt(name));
}

/// Reads no more than the archive claims, whatever the entry would unpack to.
std::string readEntry(zip_t* archive, const zip_stat_t& entry) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(zip_fopen_index(archive, entry.index, 0),
                                                                    zip_fclose);
    if (!stream)
        throw badInput("{} cannot be opened: {}.", excerpt(entry.name), zip_strerror(archive));
    std::string bytes(entry.size, '\0');
    char spare = 0; // The checksum is compared only at the end.
    if (zip_fread(stream.get(), bytes.data(), entry.size) != static_cast<zip_int64_t>(entry.size) ||
        zip_fread(stream.get(), &spare, 1) != 0)
        throw badInput("{} is damaged.", excerpt(entry.name));
    return bytes;
}

std::string readManifest(zip_t* archive) {
    zip_stat_t entry{};
    if (zip_stat(archive, kManifest, 0, &entry) != 0 || entry.size > kMaxManifestBytes)
        throw badInput("It is a zip archive, but no hand-out: it lacks a proper {}.", kManifest);
    const Value root = TomlLayout(decodeText(readEntry(archive, entry)).text).root;
    requireFormat(root.child("format"), kHandoutFormat);
    return root.child("open") ? root.child("open")->text : "";
}

FileSet readFolder(zip_t* archive, std::string_view folder, std::string_view what) {
    FileSet files;
    FileBudget budget(what, kMaxHandoutBytes);
    std::vector<zip_stat_t> entries;
    for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); ++i) {
        zip_stat_t entry{};
        if (zip_stat_index(archive, static_cast<zip_uint64_t>(i), 0, &entry) != 0)
            throw badInput("It is damaged: {}.", zip_strerror(archive));
        const std::string_view name = entry.name;
        if (name.ends_with('/'))
            continue;
        requirePlainPath(name);
        if (name.starts_with(folder)) {
            budget.add(entry.size);
            entries.push_back(entry);
        }
    }
    // An entry that is marked as a link is only bytes here, so nothing can be written through one.
    for (const zip_stat_t& entry : entries)
        if (!files.emplace(entry.name + folder.size(), readEntry(archive, entry)).second)
            throw badInput("It has {} twice.", excerpt(entry.name));
    return files;
}

Handout readHandout(const fs::path& file) {
    int code = 0;
    const Archive archive(zip_open(file.c_str(), ZIP_RDONLY, &code), zip_discard);
    if (!archive)
        throw badInput("It is cut short, damaged, or no hand-out.");
    Handout handout{.opened = readManifest(archive.get())};
    handout.files = readFolder(archive.get(), kFiles, "A hand-out");
    if (!handout.files.contains(handout.opened))
        throw badInput("Its {} says to open '{}', which it lacks.", kManifest, excerpt(handout.opened));
    return handout;
}

/// A launch file that pointed outside could open the user's own files.
void checkLaunchFiles(const Handout& handout) {
    for (const auto& [name, bytes] : handout.files)
        if (isLaunchFile(name))
            requireSelfContained(handout.files, name, parseLaunchText(decodeText(bytes).text));
}

std::string folderNameFor(const fs::path& file) {
    std::string stem = isPlainPath(file.stem().string()) ? file.stem().string() : "handout";
    std::ranges::replace(stem, ':', '-'); // In a data file's path, "a.npz:" would end the file's name.
    return stem;
}

} // namespace

bool isHandout(const fs::path& file) {
    return endingOf(file) == kHandoutSuffix;
}

void writeHandout(const Handout& handout, const fs::path& file) {
    requireSafeOutput(file, handout.inputs);
    const std::string manifest =
        fmt::format("format = {}\nopen = {}\n", kHandoutFormat, Value::string(handout.opened).toml());
    std::vector<ZipEntry> entries{{kManifest, {std::as_bytes(std::span(manifest))}}};
    for (const auto& [name, bytes] : handout.files) {
        entries.push_back({std::string(kFiles) + name, {std::as_bytes(std::span(bytes))}});
        requirePlainPath(entries.back().name);
    }
    writeZip(file, entries, true);
}

FileSet readZip(const fs::path& file) {
    int code = 0;
    const Archive archive(zip_open(file.c_str(), ZIP_RDONLY, &code), zip_discard);
    if (!archive)
        throw badInput("{} is cut short, damaged, or no zip archive.", file.filename().string());
    return readFolder(archive.get(), "", "An archive");
}

fs::path unpackHandout(const fs::path& file, const fs::path& parent) {
    const std::uint64_t size = InputFile(file).size();
    fs::path folder;
    try {
        FileBudget("A hand-out", kMaxHandoutBytes).add(size);
        const Handout handout = readHandout(file);
        checkLaunchFiles(handout);
        folder = createNewFolder(parent, folderNameFor(file));
        markBoundary(folder);
        writeMissingFiles(handout.files, folder);
        return folder / handout.opened;
    } catch (const Error& error) {
        if (std::error_code ignored; !folder.empty())
            fs::remove_all(folder, ignored);
        throw badInput("{}: {}", file.filename().string(), error.what());
    }
}

} // namespace kpad
