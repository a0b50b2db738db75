#pragma once

#include "core/platform/files.h"

#include <cstdio>
#include <exception>
#include <functional>
#include <mutex>

namespace kpad {

/// NVRTC opens any path that an #include names, and has no way to say which it has opened or to be told not to. So its
/// own calls of fopen are sent to a handler, for as long as one of these lives. The rest of the process is untouched.
class FileHook {
public:
    /// As fopen.
    using Handler = std::function<std::FILE*(const char* path, const char* mode)>;

    /// Once for each library, which must be loaded. Throws if it does not call fopen.
    static void install(const fs::path& library);

    /// Waits until no other is alive.
    explicit FileHook(Handler handler);
    FileHook(const FileHook&) = delete;
    FileHook& operator=(const FileHook&) = delete;
    ~FileHook();

    /// Throws what the handler threw, which the library saw only as a file that would not open.
    void rethrow() const;

private:
    static std::FILE* open(const char* path, const char* mode) noexcept;

    std::scoped_lock<std::mutex> m_turn;
    Handler m_handler;
    std::exception_ptr m_failure;
};

/// A stream that reads a copy of the text, and has a descriptor as a real file does.
std::FILE* openText(std::string_view text);

} // namespace kpad
