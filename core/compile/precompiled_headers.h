#pragma once

#include "core/compile/nvrtc.h"

#include "core/compile/compile_request.h"
#include <deque>

namespace kpad {

/// The toolkit's headers with which a source begins, and which may be precompiled.
struct HeaderPrefix {
    std::string directives; ///< All that the compiler reads before it stops precompiling.
    std::string source;     ///< With that stop marked, and its lines numbered as before.
};

/// NVRTC does not notice an edit to a precompiled header, so the prefix ends before the first of the user's. The
/// toolkit's headers with which that one begins are brought forward.
HeaderPrefix findHeaderPrefix(const CompileRequest& request, const Nvrtc::Headers& headers, HeaderFiles& files);

/// Compiles with NVRTC's precompiled headers, which serve only the process that made them.
class PrecompiledHeaders {
public:
    /// `folder` is emptied the first time, and with none nothing is precompiled. Precompiling takes longer than a
    /// plain compile, so it is done only if `mayCreate`.
    void configure(const fs::path& folder, bool mayCreate);

    Nvrtc::Output compile(const Nvrtc& nvrtc, const CompileRequest& request, const std::vector<std::string>& options,
                          const Nvrtc::Headers& headers, HeaderFiles& files);

    /// Whether a compile since `configure` could have been shortened by precompiling.
    bool wasMissed() const { return m_wasMissed; }

private:
    struct Entry {
        std::string key;
        fs::path folder;
        HeaderDigests misses; ///< A header that appears at one of these would have been read.
    };

    void trim();

    fs::path m_folder;
    bool m_mayCreate = false;
    bool m_wasMissed = false;
    std::deque<Entry> m_entries; ///< The most recently used first.
    unsigned m_created = 0;
};

} // namespace kpad
