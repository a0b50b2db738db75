#pragma once

#include "core/features/lessons/lesson.h"

namespace kpad {

struct LessonProgress {
    static constexpr std::uint64_t kFormat = 1;

    std::size_t goalsMet = 0; ///< By the work as it was last graded.
    std::size_t hintsShown = 0;
    bool isDone = false; ///< Every goal was met once; later experiments do not take that away.

    bool operator==(const LessonProgress&) const = default;
};

/// Where one student's work on one lesson is kept. Nothing here replaces a file that the student may have edited.
class LessonFolder {
public:
    /// `root` holds the lesson folders of all lessons.
    LessonFolder(const fs::path& root, std::shared_ptr<const Lesson> lesson);

    const std::shared_ptr<const Lesson>& lesson() const { return m_lesson; }
    const fs::path& folder() const { return m_folder; }
    fs::path workFile() const { return m_folder / (m_lesson->name + ".cu"); }
    fs::path solutionFile() const { return m_folder / (m_lesson->name + "-solution.cu"); }

    void layOut(bool withSolution) const;

    /// Throws if the record is of a newer format. A damaged one counts as none, since grading makes it again.
    LessonProgress readProgress() const;
    void writeProgress(const LessonProgress& progress) const;

private:
    std::shared_ptr<const Lesson> m_lesson;
    fs::path m_folder;
    fs::path m_progressFile;
};

} // namespace kpad
