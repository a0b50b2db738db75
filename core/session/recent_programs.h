#pragma once

#include "core/workers/workers.h"

#include "core/compile/compile_request.h"
#include <deque>

namespace kpad {

/// All that a compile depends on, but for the headers.
struct CompileJob {
    CompileRequest request;
    ToolkitNeeds needs;

    bool operator==(const CompileJob&) const = default;
};

/// Compiles, unless one of the last few programs came from the same job and headers. Any thread may call this.
class RecentPrograms {
public:
    struct Found {
        std::shared_ptr<const Program> program;
        bool isNew = false;
    };

    static constexpr std::size_t kKept = 16;

    Found get(Workers& compiler, const CompileJob& job, const std::stop_token& stop, bool precompiles = false);

private:
    struct Entry {
        CompileJob job;
        std::shared_ptr<const Program> program; ///< Null while it is being compiled.
    };

    std::mutex m_mutex;
    std::condition_variable_any m_finished;
    std::deque<std::shared_ptr<Entry>> m_entries; ///< The most recently used first.
};

} // namespace kpad
