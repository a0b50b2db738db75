#pragma once

#include "core/setup/plan.h"
#include "core/support/files.h"

#include <stop_token>

namespace kpad {

class Workbench;
struct Request;
struct Result;

/// Makes the wanted values of the expectations that name a kernel, a device or a Python function, and keeps the
/// latest, so that a sweep makes each once.
class References {
public:
    /// Points such an expectation at a file of its values. Throws an error that says which reference failed.
    void resolve(PlannedExpectation& expectation, Workbench& workbench, const Request& request, const Result& bound,
                 const std::stop_token& stop);

private:
    static constexpr std::size_t kKept = 8;

    std::optional<TemporaryFolder> m_folder;
    std::vector<fs::path> m_files; ///< Oldest first.
};

/// The Python file of "reference.py:function".
fs::path pythonFileOf(const std::string& reference, const fs::path& folder);

} // namespace kpad
