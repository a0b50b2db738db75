#include "core/compile/header_files.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/options.h"
#include "core/platform/text_file.h"

namespace kpad {
namespace {

constexpr std::uint64_t kNothing = 0;
constexpr std::uint64_t kNoFile = 1; ///< Such as a folder.
constexpr std::uint64_t kFileBit = 2;
constexpr const char* kBoundaryMark = ".kpad-boundary";

bool isPresent(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

/// Empty if it cannot be told.
fs::path realPath(const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, ignored), ignored);
}

bool isUnder(const fs::path& path, const std::vector<std::string>& folders) {
    const std::string text = (path / "").string();
    return std::ranges::any_of(
        folders, [&](const fs::path& folder) { return !folder.empty() && text.starts_with((folder / "").string()); });
}

std::optional<std::string> textOf(const fs::path& path) try {
    return isFile(path) ? std::optional(readTextFile(path).text) : std::nullopt;
} catch (const Error& error) {
    // To fail the open would send the compiler on to another header of the same name.
    std::string reason = error.what();
    std::ranges::replace(reason, '\n', ' ');
    return fmt::format("#error {}\n", reason);
}

std::uint64_t digestOf(const fs::path& path, const std::optional<std::string>& text) {
    return text ? stableHash(*text) | kFileBit : isPresent(path) ? kNoFile : kNothing;
}

} // namespace

HeaderFiles::HeaderFiles(const CompileRequest& request, std::vector<std::string> toolkitFolders)
    : m_toolkitFolders(std::move(toolkitFolders)), m_unwatchedFolders(m_toolkitFolders),
      m_allowedFolders(allowedFoldersOf(request)) {
    // Somebody who names a folder of the toolkit's, or works in it, may well edit it.
    for (const fs::path& own : headerFolders(request.path, request.options))
        std::erase_if(m_unwatchedFolders,
                      [real = realPath(own)](const std::string& folder) { return isUnder(real, {folder}); });
    if (!m_allowedFolders.empty())
        for (const std::string& folder : m_toolkitFolders)
            m_allowedFolders.push_back(realPath(folder));
}

const std::string* HeaderFiles::read(const fs::path& path) {
    const auto [known, isNew] = m_texts.try_emplace(path);
    std::optional<std::string>& text = known->second;
    if (isNew && !isAllowed(path, m_allowedFolders)) {
        m_refused.push_back(path);
    } else if (isNew && !path.empty()) {
        text = textOf(path);
        // One missing folder stands for the hundreds of the toolkit's headers that were looked for under it.
        fs::path place = fs::absolute(path);
        while (!text && place.has_relative_path() && !isPresent(place.parent_path()))
            place = place.parent_path();
        m_digests.try_emplace(place, digestOf(place, text));
    }
    return text ? &*text : nullptr;
}

bool HeaderFiles::adopt(const HeaderDigests& earlier) {
    if (!areUnchanged(earlier))
        return false;
    m_digests.insert(earlier.begin(), earlier.end());
    return true;
}

bool HeaderFiles::isInToolkit(const std::string& name) const {
    return std::ranges::any_of(m_toolkitFolders, [&](const fs::path& folder) {
        return isFile(folder / name) && isUnder(tidyPath(folder / name), m_toolkitFolders);
    });
}

bool HeaderFiles::isToolkits(const fs::path& path) const {
    return isUnder(tidyPath(path), m_unwatchedFolders);
}

bool HeaderFiles::wasRefused(std::string_view name) const {
    return std::ranges::any_of(m_refused, [&](const std::string& path) { return path.ends_with(name); });
}

bool areUnchanged(const HeaderDigests& headers) {
    return std::ranges::all_of(
        headers, [](const auto& header) { return digestOf(header.first, textOf(header.first)) == header.second; });
}

std::vector<fs::path> placesOf(const HeaderDigests& headers) {
    std::set<fs::path> places;
    for (const auto& [name, digest] : headers)
        if (const fs::path path(name); digest != kNoFile)
            places.insert(realPath(path.parent_path()) / path.filename());
    return {places.begin(), places.end()};
}

std::vector<fs::path> filesOf(const HeaderDigests& headers) {
    HeaderDigests files = headers;
    std::erase_if(files, [](const auto& header) { return (header.second & kFileBit) == 0; });
    return placesOf(files);
}

HeaderDigests missesOf(HeaderDigests headers) {
    std::erase_if(headers, [](const auto& header) { return (header.second & kFileBit) != 0; });
    return headers;
}

fs::path tidyPath(const fs::path& path) {
    fs::path tidy;
    for (const fs::path& part : path) {
        // After a link, ".." is the folder above the link's target.
        std::error_code ignored;
        tidy = part == ".." && fs::is_symlink(tidy, ignored) ? realPath(tidy) / part : tidy / part;
        if (part == "." || part == "..")
            tidy = tidy.lexically_normal();
        if (!tidy.has_filename() && tidy.has_relative_path())
            tidy = tidy.parent_path();
    }
    return tidy;
}

void markBoundary(const fs::path& folder) {
    writeFileAtomically(folder / kBoundaryMark, "Kernelpad lets the sources here include no header from outside this "
                                                "folder, unless you list its folder under compile.include.\n");
}

fs::path boundaryAround(const fs::path& file) {
    for (fs::path folder = realPath(file).parent_path(); folder.has_relative_path(); folder = folder.parent_path())
        if (isPresent(folder / kBoundaryMark))
            return folder;
    return {};
}

std::vector<std::string> allowedFoldersOf(const CompileRequest& request) {
    if (request.boundary.empty())
        return {};
    std::vector<std::string> folders{realPath(request.boundary)};
    for (const fs::path& folder : headerFolders(request.path, request.options))
        folders.push_back(realPath(folder));
    return folders;
}

bool isAllowed(const fs::path& file, const std::vector<std::string>& allowedFolders) {
    return allowedFolders.empty() || isUnder(realPath(file), allowedFolders);
}

} // namespace kpad
