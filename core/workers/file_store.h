#pragma once

#include "core/workers/messages.h"

#include <mutex>
#include <stop_token>

namespace kpad::worker {

/// A name that stands for a file's bytes, and keeps the ending that tells its format.
std::string contentName(const fs::path& file, const std::stop_token& stop = {});

/// The files that clients on other machines have sent. They stay in the user's cache, so that a later connection need
/// not send them again. Any thread may call this.
class FileStore {
public:
    std::vector<HeldFile> find(const FindFiles& request);
    /// A piece that does not continue what is held is ignored; the reply says where to go on.
    HeldFile store(const StoreFile& piece);

private:
    const fs::path& folder();
    fs::path partOf(const std::string& name);
    HeldFile held(const std::string& name);
    void trim();

    std::mutex m_mutex;
    fs::path m_folder;
    std::string m_partEnding; ///< Our own: another supervisor may be receiving the same file.
};

} // namespace kpad::worker
