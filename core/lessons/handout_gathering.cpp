// Which files a hand-out needs, and where they stand in it.
#include "core/compile/includes.h"
#include "core/lessons/handout.h"
#include "core/setup/compile_settings.h"
#include "core/setup/launch_file.h"
#include "core/setup/variables.h"
#include "core/support/error.h"

#include <algorithm>

namespace kpad {
namespace {

struct Headers {
    std::vector<fs::path> files;
    bool areComplete = true;
};

Headers headersOf(const Project& project) {
    FieldReport report;
    CompileRequest request = compileSettings(project.setup, evaluateVariables(project.setup.vars, 0, report),
                                             project.paths.launchFile.parent_path(), report);
    if (!report.problems.empty())
        throw badInput("{}", report.text());
    request.path = project.paths.source.string();
    request.source = project.source;
    const IncludedFiles included = findIncludedFiles(request);
    Headers headers{.areComplete = included.complete};
    for (const auto& header : included.stamps)
        if (isFile(header.first))
            headers.files.push_back(header.first);
    return headers;
}

/// Lays the files out as they stand, but for folders that no relative path reaches: those move in beside the launch
/// file, so that the hand-out does not spell out the way there.
class Layout {
public:
    explicit Layout(const Project& project) : m_folder(project.paths.launchFile.parent_path()), m_setup(project.setup) {
        for (std::string& include : m_setup.compile.include)
            if (const fs::path real = fs::weakly_canonical(m_folder / include);
                fs::path(include).is_absolute() || real / "" != (m_folder / include / "").lexically_normal())
                include = relocate(real);
        for (BufferSetup& buffer : m_setup.buffers)
            relocateFile(buffer.file);
        for (ExpectSetup& expectation : m_setup.expectations) {
            relocateFile(expectation.file);
            relocateFile(expectation.python);
        }
        if (!m_setup.source.empty())
            m_setup.source = project.paths.source.lexically_relative(m_folder).string();
    }

    const Setup& setup() const { return m_setup; }

    fs::path placeOf(const fs::path& header) const {
        for (const auto& [real, name] : m_moved)
            if (isWithin(header, real))
                return m_folder / name / header.lexically_relative(real);
        return header;
    }

private:
    std::string relocate(const fs::path& real) {
        if (isWithin(real, m_folder) || isWithin(m_folder, real))
            return real.lexically_relative(m_folder).string();
        return m_moved.try_emplace(real, fmt::format("outside-{}", m_moved.size() + 1)).first->second;
    }

    void relocateFile(std::string& reference) {
        if (const fs::path path(reference); path.is_absolute())
            reference = (relocate(fs::weakly_canonical(path.parent_path())) / path.filename()).lexically_normal();
    }

    fs::path m_folder;
    Setup m_setup;
    std::map<fs::path, std::string> m_moved;
};

/// Looks for the headers again in a copy, which is the only sure way to know that they will be found.
void requireHeadersFound(const FileSet& code, Project project, const fs::path& root, const Headers& wanted) {
    const TemporaryFolder copy;
    writeMissingFiles(code, copy.path());
    project.paths = {copy.path() / project.paths.source.lexically_relative(root),
                     copy.path() / project.paths.launchFile.lexically_relative(root)};
    const Headers found = headersOf(project);
    for (const fs::path& header : wanted.files) {
        const auto isItsCopy = [&](const fs::path& file) {
            return file.filename() == header.filename() && isWithin(file, copy.path());
        };
        if (std::ranges::none_of(found.files, isItsCopy))
            throw badInput("{} is reached by an absolute path or a link, which would not work elsewhere. Include it by "
                           "its name, and list its folder under compile.include.",
                           header.string());
    }
}

} // namespace

Handout gatherHandout(const ProjectPaths& paths) {
    Project project = readProject(paths);
    // Headers are known by their real folders, so everything else must be too.
    for (fs::path* path : {&project.paths.source, &project.paths.launchFile})
        *path = fs::weakly_canonical(path->parent_path()) / path->filename();
    const auto [source, launchFile] = project.paths;
    const Layout layout(project);
    const Headers headers = headersOf(project);

    std::map<fs::path, fs::path> code{{source, source}}; // The real file for each place.
    for (const fs::path& header : headers.files)
        code[layout.placeOf(header)] = header;
    std::map<fs::path, fs::path> data;
    const auto realData = dataFilesOf(project.setup, launchFile.parent_path());
    const auto placedData = dataFilesOf(layout.setup(), launchFile.parent_path());
    for (std::size_t i = 0; i < realData.size(); ++i)
        data[placedData[i].lexically_normal()] = realData[i];

    fs::path root = launchFile.parent_path();
    FileBudget budget("A hand-out", kMaxHandoutBytes);
    budget.add(project.hasLaunchFile ? InputFile(launchFile).size() : 0);
    for (const auto* places : {&code, &data}) {
        for (const auto& [place, file] : *places) {
            budget.add(InputFile(file).size());
            while (!isWithin(place, root))
                root = root.parent_path();
        }
    }

    Handout handout{.opened = (project.hasLaunchFile ? launchFile : source).lexically_relative(root)};
    const auto add = [&](const std::map<fs::path, fs::path>& places) {
        for (const auto& [place, file] : places)
            handout.files[place.lexically_relative(root)] = readFile(file, kMaxHandoutBytes);
    };
    add(code);
    project.setup = layout.setup();
    requireHeadersFound(handout.files, project, root, headers);
    add(data);
    if (project.hasLaunchFile)
        handout.files[handout.opened] = updatedLaunchText(readTextFile(launchFile).text, project.setup);

    if (!headers.areComplete)
        handout.notes.emplace_back("A header that a macro names is not packed.");
    for (const ExpectSetup& expectation : project.setup.expectations)
        if (!expectation.python.empty())
            handout.notes.push_back(fmt::format("What {} imports or reads is not packed.", expectation.python));
    return handout;
}

} // namespace kpad
