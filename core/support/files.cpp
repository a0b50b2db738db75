#include "core/support/files.h"

#include "core/support/error.h"
#include "core/support/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace kpad {

// O_NONBLOCK keeps a named pipe from hanging us before we can see what it is.
InputFile::InputFile(const fs::path& path)
    : m_path(path), m_file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
    struct stat status{};
    if (!m_file || ::fstat(m_file.number(), &status) != 0)
        throw systemError(Status::BadInput, "read " + path.string());
    if (!S_ISREG(status.st_mode))
        throw badInput("Could not read {}: it is not an ordinary file.", path.string());
    m_size = static_cast<std::uint64_t>(status.st_size);
}

void InputFile::read(std::span<std::byte> into) {
    if (m_file.read(into) == into.size())
        return;
    if (errno != 0)
        throw systemError(Status::BadInput, "read " + m_path.string());
    throw badInput("{} is cut short.", m_path.string());
}

std::string InputFile::readText(std::size_t length) {
    std::string text(length, '\0');
    read(std::as_writable_bytes(std::span(text)));
    return text;
}

void InputFile::seek(std::uint64_t offset) {
    if (::lseek(m_file.number(), static_cast<off_t>(offset), SEEK_SET) < 0)
        throw systemError(Status::BadInput, "read " + m_path.string());
}

std::string readFile(const fs::path& path, std::uint64_t sizeLimit) {
    InputFile file(path);
    if (file.size() > sizeLimit)
        throw badInput("{} is {}; the limit is {}.", path.string(), formatBytes(file.size()), formatBytes(sizeLimit));
    return file.readText(file.size());
}

void writeFileAtomically(const fs::path& path, std::initializer_list<std::span<const std::byte>> parts) {
    const std::string action = "save " + path.string();
    std::error_code unresolved;
    fs::path target = fs::canonical(path, unresolved);
    if (unresolved)
        target = path;

    struct stat old{};
    const bool exists = ::stat(target.c_str(), &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) { // Such as /dev/stdout, which must not be replaced.
        const Descriptor device(::open(target.c_str(), O_WRONLY | O_CLOEXEC));
        for (const auto part : parts)
            if (!device || !device.write(part))
                throw systemError(Status::BadInput, action);
        return;
    }
    if (exists && ::access(target.c_str(), W_OK) != 0)
        throw systemError(Status::BadInput, action);

    static std::atomic<unsigned> serial;
    const fs::path temporary = target.parent_path() / fmt::format(".kpad-{}-{}.tmp", ::getpid(), serial++);
    const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file)
        throw systemError(Status::BadInput, action);
    if (exists)
        ::fchmod(file.number(), old.st_mode & 07777);
    bool written = true;
    for (const auto part : parts)
        written = written && file.write(part);
    if (written && ::fsync(file.number()) == 0 && ::rename(temporary.c_str(), target.c_str()) == 0)
        return;
    const int reason = errno;
    ::unlink(temporary.c_str());
    errno = reason;
    throw systemError(Status::BadInput, action);
}

void writeFileAtomically(const fs::path& path, std::string_view text) {
    writeFileAtomically(path, {std::as_bytes(std::span(text))});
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
