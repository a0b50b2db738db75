#include "core/features/lessons/submissions.h"

#include "core/base/csv.h"
#include "core/base/text.h"
#include "core/config/launch_file.h"
#include "core/features/lessons/handout.h"
#include "core/platform/host.h"

namespace kpad {
namespace {

bool isZip(const fs::path& file) {
    return endingOf(file) == ".zip";
}

bool isWork(const fs::path& file) {
    return endingOf(file) == ".cu" || isHandout(file);
}

/// The one with the lesson's name, or else the only one.
fs::path workIn(const fs::path& folder, const Lesson& lesson) {
    std::vector<std::string> zips;
    std::vector<std::string> all;
    std::vector<std::string> named;
    for (const fs::path& file : filesUnder(folder)) {
        if (isZip(file))
            zips.push_back(file.string());
        if (isWork(file))
            all.push_back(file.string());
        if (lowerCase(file.filename().string()) == lowerCase(lesson.name) + ".cu")
            named.push_back(file.string());
    }
    const auto& candidates = !named.empty() ? named : !all.empty() ? all : zips;
    if (candidates.empty())
        throw badInput("There is no .cu or {} file in it.", kHandoutSuffix);
    if (candidates.size() > 1)
        throw badInput("It needs one {}.cu, and has {}.", lesson.name, excerpt(join(candidates, ", ")));
    return folder / candidates.front();
}

/// Of the student's launch file, only the folders of headers count.
std::vector<fs::path> headerFoldersOf(const ProjectPaths& paths) {
    std::vector<fs::path> folders{paths.source.parent_path()};
    try {
        for (const std::string& folder : readLaunchFile(paths.launchFile).compile.include)
            folders.push_back(paths.launchFile.parent_path() / folder);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): nobody has to hand one in.
    }
    return folders;
}

/// `root` is the student's own folder, or empty.
Grade gradeFile(Grader& grader, fs::path file, fs::path root, const GradingOptions& options) {
    const TemporaryFolder scratch;
    if (isZip(file)) {
        root = scratch.path() / "zip";
        writeMissingFiles(readZip(file), root);
        file = workIn(root, grader.lesson());
    }
    if (!isWork(file))
        throw badInput("It is not a .cu file, a {} file, a .zip of either, or a folder.", kHandoutSuffix);
    ProjectPaths paths{file, launchFileFor(file)};
    if (isHandout(file)) {
        root = scratch.path() / "handout";
        paths = resolveProject(unpackHandout(file, root));
    }
    return grader.grade(readTextFile(paths.source).text, {root, headerFoldersOf(paths)}, options);
}

} // namespace

std::vector<fs::path> findSubmissions(const fs::path& path) {
    if (isFile(path)) // A link that the teacher names is the teacher's own.
        return {fs::is_symlink(path) ? fs::canonical(path) : path};
    if (!isFolder(path))
        throw badInput("There is no folder or file {}.", path.string());
    // Anything else is kept, so that a student who hands in the wrong kind of file still has a row.
    constexpr std::array kCompanions{".toml", ".h", ".hpp", ".cuh", ".csv", ".npy"};
    std::vector<fs::path> entries = entriesStartingWith(path, "");
    const auto isCompanion = [&](const fs::path& entry) {
        // With no source of its name, a .cuh is more likely the work itself under the wrong ending.
        const bool standsAlone = endingOf(entry) == ".cuh" && !isFile(fs::path(entry).replace_extension(".cu"));
        return !isFolder(entry) && contains(kCompanions, endingOf(entry)) && !standsAlone;
    };
    std::erase_if(entries, [&](const fs::path& entry) { return isClutter(entry) || isCompanion(entry); });
    if (entries.empty())
        throw badInput("There are no submissions in {}.", path.string());
    return entries;
}

Mark markSubmission(Grader& grader, const fs::path& submission, const GradingOptions& options) {
    const bool hasOwnFolder = isFolder(submission);
    const std::string name = submission.filename().string() + (hasOwnFolder ? "/" : "");
    try {
        if (fs::is_symlink(submission))
            throw badInput("It is a link, so nothing says whose work it is.");
        const fs::path file = hasOwnFolder ? workIn(submission, grader.lesson()) : submission;
        if (hasOwnFolder && !isWithin(fs::canonical(file), fs::canonical(submission)))
            throw badInput("{} is a link to a file outside its folder.", file.filename().string());
        return {name, gradeFile(grader, file, hasOwnFolder ? submission : fs::path(), options)};
    } catch (const std::exception& error) {
        return {name, Grade::refused(grader.lesson(), statusOf(error), error.what())};
    }
}

std::string marksAsCsv(const Lesson& lesson, const std::vector<Mark>& marks) {
    std::vector<std::string> headings{"submission", "status", "goals_met", "goals"};
    std::ranges::transform(lesson.goals, std::back_inserter(headings), &Goal::title);
    headings.emplace_back("message");
    std::string text = csvRow(headings);
    for (const auto& [submission, grade] : marks) {
        std::vector<std::string> cells{submission, std::string(statusName(grade.status)),
                                       std::to_string(grade.metCount()), std::to_string(grade.goals.size())};
        for (const GoalResult& goal : grade.goals)
            cells.emplace_back(goal.isMet() ? "1" : "0");
        cells.push_back(grade.message);
        text += csvRow(cells);
    }
    return text;
}

} // namespace kpad
