#include "core/workers/file_store.h"

#include "core/base/text.h"
#include "core/platform/disk_cache.h"
#include "core/platform/host.h"
#include "core/workers/validation.h"

#include <cstdlib>
#include <fstream>
#include <random>

namespace kpad::worker {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kMostKeptBytes = 2ULL << 30;
constexpr auto kLongestKept = 7 * 24h;
/// A file that was asked for so lately may be about to be read, by us or by another supervisor.
constexpr auto kInUse = 10min;

constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789-.";

std::string digestOf(const fs::path& path, const std::stop_token& stop) {
    constexpr std::uint64_t kPieceBytes = 1 << 20;
    InputFile file(path);
    std::string hashes;
    for (std::uint64_t left = file.size(); left != 0; left -= std::min(left, kPieceBytes)) {
        if (stop.stop_requested())
            throw stopped();
        hashes += fmt::format("{:016x}", stableHash(file.readText(std::min(left, kPieceBytes))));
    }
    return fmt::format("{:016x}-{}", stableHash(hashes), file.size());
}

/// Goes on from where an earlier link stopped. It is copied, since another supervisor may still be adding to it.
void copyLongestPart(const fs::path& whole, const fs::path& into) {
    std::error_code error;
    fs::path longest;
    std::uint64_t most = 0;
    for (const fs::path& part : entriesStartingWith(whole.parent_path(), whole.filename().string() + ".")) {
        if (const std::uint64_t size = fs::file_size(part, error);
            !error && size > most && part.extension() == ".part") {
            longest = part;
            most = size;
        }
    }
    if (most != 0)
        fs::copy_file(longest, into, fs::copy_options::overwrite_existing, error);
}

/// For a machine with no home to write in, such as many containers.
fs::path folderUntilExit() {
    static const TemporaryFolder folder;
    return folder.path();
}

} // namespace

std::string contentName(const fs::path& file, const std::stop_token& stop) {
    const std::string ending = lowerCase(file.extension().string());
    const bool isPlain = ending.size() < 16 && ending.find_first_not_of(kNameCharacters) == std::string::npos;
    return digestOf(file, stop) + (isPlain ? ending : "");
}

const fs::path& FileStore::folder() {
    if (!m_folder.empty())
        return m_folder;
    std::random_device random;
    m_partEnding = fmt::format(".{:x}{:x}.part", random(), random());
    const fs::path cached = cacheFolder() / "inputs";
    std::error_code error;
    if (cached.is_absolute() && fs::create_directories(cached, error))
        fs::permissions(cached, fs::perms::owner_all, error);
    const bool isWritable = cached.is_absolute() && std::ofstream(cached / m_partEnding).good();
    fs::remove(cached / m_partEnding, error);
    return m_folder = isWritable ? cached : folderUntilExit();
}

fs::path FileStore::partOf(const std::string& name) {
    const fs::path whole = folder() / name;
    return whole.string() + m_partEnding;
}

HeldFile FileStore::held(const std::string& name) {
    require(!name.empty() && name.front() != '.' && name.find_first_not_of(kNameCharacters) == std::string::npos,
            "a file's name");
    const fs::path path = folder() / name;
    std::error_code absent;
    fs::last_write_time(path, fs::file_time_type::clock::now(), absent);
    // The name has the size in it, which shows a file that a crash of the machine cut short.
    if (const std::uint64_t size = fs::file_size(path, absent);
        !absent && name.substr(0, name.find('.')).ends_with(fmt::format("-{}", size)))
        return {path, size, true};
    const std::uint64_t size = fs::file_size(partOf(name), absent);
    return {path, absent ? 0 : size, false};
}

std::vector<HeldFile> FileStore::find(const FindFiles& request) {
    const std::scoped_lock lock(m_mutex);
    std::vector<HeldFile> files;
    for (const std::string& name : request.names) {
        if (const HeldFile file = held(name); !file.isWhole && file.bytes == 0)
            copyLongestPart(file.path, partOf(name));
        files.push_back(held(name));
    }
    if (!std::ranges::all_of(files, &HeldFile::isWhole))
        trim();
    return files;
}

HeldFile FileStore::store(const StoreFile& piece) {
    const std::scoped_lock lock(m_mutex);
    HeldFile before = held(piece.name);
    if (before.isWhole || before.bytes != piece.offset)
        return before;
    const fs::path part = partOf(piece.name);
    std::ofstream file(part, std::ios::binary | std::ios::app);
    file.write(reinterpret_cast<const char*>(piece.bytes.data()), static_cast<std::streamsize>(piece.bytes.size()));
    file.close();
    try {
        if (!file)
            throw systemError(Status::Unavailable, "keep it in " + folder().string());
        if (piece.isLast && digestOf(part, {}) != piece.name.substr(0, piece.name.find('.')))
            throw unavailable("It changed on the way. Run again.");
    } catch (const Error&) {
        std::error_code ignored;
        fs::remove(part, ignored);
        throw;
    }
    if (piece.isLast)
        fs::rename(part, before.path);
    return held(piece.name);
}

void FileStore::trim() {
    std::vector<std::pair<fs::file_time_type, fs::path>> files;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder(), error))
        files.emplace_back(entry.last_write_time(error), entry.path());
    std::ranges::sort(files, std::greater());
    std::uint64_t total = 0;
    for (const auto& [used, path] : files) {
        const std::uint64_t size = fs::file_size(path, error);
        total += error ? 0 : size;
        if (!error && used < fs::file_time_type::clock::now() -
                                 (total > kMostKeptBytes || path.extension() == ".part" ? kInUse : kLongestKept))
            fs::remove(path, error);
    }
}

} // namespace kpad::worker
