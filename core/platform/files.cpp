#include "core/platform/files.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/platform/child_process.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/platform/read_error.h"
#include <algorithm>
#include <atomic>
#include <cerrno>

namespace kpad {
namespace {

/// /dev/stdout and /dev/fd/63 are links, but only the system can have made them.
bool namesOpenStream(const fs::path& path) {
    const std::string folder = followLinks(path.parent_path().empty() ? "." : path.parent_path()).string();
    return folder == "/dev" || folder.starts_with("/proc/");
}

} // namespace

// O_NONBLOCK keeps a named pipe from hanging us before we can see what it is.
InputFile::InputFile(const fs::path& path)
    : m_path(path), m_file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status{};
    if (!m_file || ::fstat(m_file.number(), &status) != 0)
        throw ReadError(systemError(Status::BadInput, "read " + path.string()));
    if (!S_ISREG(status.st_mode))
        throw ReadError(badInput("Could not read {}: it is not an ordinary file.", path.string()));
    m_size = static_cast<std::uint64_t>(status.st_size);
}

void InputFile::read(std::span<std::byte> into) {
    if (m_file.read(into) == into.size())
        return;
    if (errno != 0)
        throw ReadError(systemError(Status::BadInput, "read " + m_path.string()));
    throw badInput("{} is cut short.", m_path.string());
}

std::string InputFile::readText(std::size_t length) {
    std::string text(length, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
}

void InputFile::seek(std::uint64_t offset) {
    if (::lseek(m_file.number(), static_cast<off_t>(offset), SEEK_SET) < 0)
        throw ReadError(systemError(Status::BadInput, "read " + m_path.string()));
}

std::string readFile(const fs::path& path, std::uint64_t sizeLimit) {
    InputFile file(path);
    if (file.size() > sizeLimit)
        throw badInput("{} is {}; the limit is {}.", path.string(), formatBytes(file.size()), formatBytes(sizeLimit));
    return file.readText(file.size());
}

void writeFileAtomically(const fs::path& path, std::initializer_list<std::span<const std::byte>> parts) {
    const std::string action = "save " + path.string();
    const auto writeTo = [&](const Descriptor& file) {
        return file && std::ranges::all_of(parts, [&](const auto& part) { return file.write(part); });
    };
    requireSafeOutput(path);
    struct stat old{};
    const bool exists = ::lstat(path.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { // A pipe or a device must not be replaced.
        const int flags = O_WRONLY | O_APPEND | O_CLOEXEC | (namesOpenStream(path) ? 0 : O_NOFOLLOW);
        if (!writeTo(Descriptor(::open(path.c_str(), flags))))
            throw systemError(Status::BadInput, action);
        return;
    }
    if (exists && ::access(path.c_str(), W_OK) != 0)
        throw systemError(Status::BadInput, action);

    // Where the file system allows it, the draft has no name until it is whole, so Ctrl+C leaves nothing behind.
    static std::atomic<unsigned> serial;
    const fs::path draft = path.parent_path() / fmt::format(".kpad-{}-{}.tmp", ::getpid(), serial++);
    const int unnamed = ::open((path.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    const Descriptor file(unnamed >= 0 ? unnamed
                                       : ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file)
        throw systemError(Status::BadInput, action);
    if (exists)
        ::fchmod(file.number(), old.st_mode & 07777);
    const std::string handle = fmt::format("/proc/self/fd/{}", unnamed);
    if (writeTo(file) && ::fsync(file.number()) == 0 &&
        (unnamed < 0 || ::linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) == 0) &&
        ::rename(draft.c_str(), path.c_str()) == 0)
        return;
    const int reason = errno;
    ::unlink(draft.c_str());
    errno = reason;
    throw systemError(Status::BadInput, action);
}

void writeFileAtomically(const fs::path& path, std::string_view text) {
    writeFileAtomically(path, {std::as_bytes(std::span(text))});
}

fs::path followLinks(const fs::path& path) {
    std::error_code unresolved;
    const fs::path target = fs::canonical(path, unresolved);
    return unresolved ? path : target;
}

void requireSafeOutput(const fs::path& output, std::span<const fs::path> inputs) {
    std::error_code absent;
    const fs::path place = fs::weakly_canonical(fs::absolute(output, absent), absent); // Its folder may be yet to make.
    for (const fs::path& input : inputs)
        if (fs::equivalent(place, input, absent))
            throw badInput("{} is one of the inputs, so it is not replaced. Write to another place.", output.string());
    if (fs::is_symlink(output, absent) && !namesOpenStream(output))
        throw badInput("{} is a link, so nothing is written there. Remove it, or write to another place.",
                       output.string());
}

std::string endingOf(const fs::path& path) {
    return lowerCase(path.extension().string());
}

void createFolder(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error)
        throw badInput("Could not create the folder {}: {}.", path.string(), error.message());
}

bool isFile(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored);
}

TemporaryFolder::TemporaryFolder() {
    std::string name = (fs::temp_directory_path() / "kpad-XXXXXX").string();
    if (!::mkdtemp(name.data()))
        throw systemError(Status::Unavailable, "create a temporary folder");
    m_path = fs::canonical(name);
    // Its input ends when this process does, however that happens. A worker may take a moment to stop writing there.
    constexpr const char* kScript = R"(trap '' HUP INT QUIT TERM PIPE; read -r _
                                       command -p rm -rf -- "$0"; command -p sleep 1; command -p rm -rf -- "$0")";
    m_remover = std::make_unique<ChildProcess>(std::vector<std::string>{"/bin/sh", "-c", kScript, m_path});
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

FileStamp stampOf(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0)
        return 0;
    return stableHash(fmt::format("{} {} {} {} {}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                  status.st_mtim.tv_nsec, status.st_ctim.tv_nsec));
}

} // namespace kpad
