#pragma once

#include "core/config/plan.h"
#include "core/session/python_code.h"

#include <stop_token>

namespace kpad {

class KernelSession;
struct Request;
struct Result;

/// Makes the wanted values of the expectations that name a kernel, a device or a Python function, and keeps the
/// latest, so that a sweep makes each once.
class References {
public:
    /// Points such an expectation at a file of its values, and adds what the reference read to the dependencies of
    /// the result, which is bound. Throws an error that says which reference failed.
    void resolve(PlannedExpectation& expectation, KernelSession& session, const Request& request, Result& result,
                 const std::stop_token& stop);

private:
    struct Answer {
        std::uint64_t recipe = 0; ///< A hash of all that it was made from, but for these:
        std::map<fs::path, FileStamp> filesRead;
        fs::path file;
    };

    static constexpr std::size_t kKept = 8;

    /// `make` writes the values to a file, and returns the files that it read.
    Answer answerFor(const std::string& recipe, std::size_t kept,
                     const std::function<std::vector<fs::path>(const fs::path&)>& make);

    std::optional<TemporaryFolder> m_folder;
    std::vector<Answer> m_answers; ///< The least recently used first.
    std::uint64_t m_made = 0;
};

} // namespace kpad
