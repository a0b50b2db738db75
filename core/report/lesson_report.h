#pragma once

#include "core/features/lessons/handout.h"
#include "core/features/lessons/submissions.h"

// What kpad's teaching commands print for --json: one object, on one line.
namespace kpad {

std::string jsonReport(const Lessons& lessons);
std::string jsonReport(const Lesson& lesson, const std::vector<Mark>& marks, Status status, const std::string& message);
std::string jsonReport(const Handout& handout, const fs::path& file);

} // namespace kpad
