#pragma once

#include "core/features/lessons/grader.h"

namespace kpad {

struct Mark {
    /// The name of its file, or of its folder with a slash, so that no spreadsheet takes it for a number.
    std::string submission;
    Grade grade;
};

/// The entries of a folder that are somebody's work, in order; or the one file that `path` names.
std::vector<fs::path> findSubmissions(const fs::path& path);
/// Of a .cu, a hand-out, a .zip, or a folder with one. What cannot be read gets a mark that says so.
Mark markSubmission(Grader& grader, const fs::path& submission, const GradingOptions& options);

std::string marksAsCsv(const Lesson& lesson, const std::vector<Mark>& marks);

} // namespace kpad
