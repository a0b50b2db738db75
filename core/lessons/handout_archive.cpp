// A hand-out as a zip archive: handout.toml, and the files under files/.
#include "core/compile/header_files.h"
#include "core/lessons/handout.h"
#include "core/setup/launch_file.h"
#include "core/setup/toml_layout.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <random>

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

/// A launch file that pointed outside could open the user's own files, or call Python that they trust.
void checkLaunchFiles(const Handout& handout) {
    for (const auto& [name, bytes] : handout.files)
        if (isLaunchFile(name))
            requireSelfContained(handout.files, name, parseLaunchText(decodeText(bytes).text));
}

/// Trust goes by path and outlives a folder, so Python is put where no earlier folder can have been.
std::string folderNameFor(const fs::path& file, const Handout& handout) {
    const auto callsPython = [](const auto& each) {
        return isLaunchFile(each.first) &&
               std::ranges::any_of(parseLaunchText(decodeText(each.second).text).expectations,
                                   [](const ExpectSetup& expectation) { return !expectation.python.empty(); });
    };
    std::string stem = isPlainPath(file.stem().string()) ? file.stem().string() : "handout";
    std::ranges::replace(stem, ':', '-'); // In a data file's path, "a.npz:" would end the file's name.
    return std::ranges::any_of(handout.files, callsPython) ? fmt::format("{}-{:08x}", stem, std::random_device()())
                                                           : stem;
}

} // namespace

bool isHandout(const fs::path& file) {
    return lowerCase(file.extension().string()) == kHandoutSuffix;
}

void writeHandout(const Handout& handout, const fs::path& file) {
    for (const fs::path& input : handout.inputs)
        if (std::error_code absent; fs::equivalent(input, file, absent))
            throw badInput("{} is one of the files to be packed, so it is not replaced.", file.string());
    int code = 0;
    // libzip writes beside the file and then renames.
    Archive archive(zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, &code), zip_discard);
    if (!archive)
        throw badInput("Could not write {}.", file.string());
    const auto failure = [&] {
        return badInput("Could not write {}: {}.", file.string(), zip_strerror(archive.get()));
    };
    const auto add = [&](const std::string& name, const std::string& bytes) {
        requirePlainPath(name);
        zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
        if (zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) < 0) {
            zip_source_free(source);
            throw failure();
        }
    };
    const std::string manifest =
        fmt::format("format = {}\nopen = {}\n", kHandoutFormat, Value::string(handout.opened).toml());
    add(kManifest, manifest);
    for (const auto& [name, bytes] : handout.files)
        add(std::string(kFiles) + name, bytes);
    if (zip_close(archive.get()) != 0)
        throw failure();
    std::ignore = archive.release(); // Closing has freed it.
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
        folder = createNewFolder(parent, folderNameFor(file, handout));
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
