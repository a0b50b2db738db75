#pragma once

#include "core/platform/descriptor.h"

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace kpad {

namespace fs = std::filesystem;

/// A regular file, open for reading. Failures are bad input, and name the file.
class InputFile {
public:
    explicit InputFile(const fs::path& path);
    std::uint64_t size() const { return m_size; }
    /// Fills `into` with the file's next bytes.
    void read(std::span<std::byte> into);
    std::string readText(std::size_t length);
    void seek(std::uint64_t offset);

private:
    fs::path m_path;
    Descriptor m_file;
    std::uint64_t m_size = 0;
};

std::string readFile(const fs::path& path, std::uint64_t sizeLimit);

/// Leaves the file with either its old bytes or all of the new ones, and keeps its permissions. Refuses a link, which
/// somebody else may have put there.
void writeFileAtomically(const fs::path& path, std::initializer_list<std::span<const std::byte>> parts);
void writeFileAtomically(const fs::path& path, std::string_view text);

/// Where a path leads, for saving a file that the user opened by that name.
fs::path followLinks(const fs::path& path);

/// Throws if writing `output` would replace one of `inputs`, or go through a link.
void requireSafeOutput(const fs::path& output, std::span<const fs::path> inputs = {});

/// The ending of a file's name in lower case, such as ".cu".
std::string endingOf(const fs::path& path);

void createFolder(const fs::path& path);
bool isFile(const fs::path& path);

class ChildProcess;

/// A new private folder, which is removed with all that it holds, also if this process is killed.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const fs::path& path() const { return m_path; }

private:
    fs::path m_path;
    std::unique_ptr<ChildProcess> m_remover;
};

/// Changes whenever the file is written, replaced, created or removed. Zero for a missing file.
using FileStamp = std::uint64_t;
FileStamp stampOf(const fs::path& path);

} // namespace kpad
