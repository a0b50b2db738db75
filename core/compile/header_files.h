#pragma once

#include "core/compile/compile_request.h"
#include "core/platform/files.h"
#include "core/program/program.h"

namespace kpad {

/// The one way to the user's headers during a compile, for NVRTC and for the reader of host code. It reads each file
/// once, so that both see the same text, and it remembers every place that either looked at.
class HeaderFiles {
public:
    HeaderFiles(const CompileRequest& request, std::vector<std::string> toolkitFolders);

    /// Null if there is no such file, or if it is beyond the request's boundary. A file that cannot be read as text
    /// gives an #error that says why.
    const std::string* read(const fs::path& path);
    /// Takes over what an earlier compile saw, if nothing of it has changed.
    bool adopt(const HeaderDigests& earlier);

    /// Whether the toolkit has a header that is included by this name.
    bool isInToolkit(const std::string& name) const;
    /// Whether a path leads to one of the toolkit's headers, which are not watched.
    bool isToolkits(const fs::path& path) const;
    /// Whether a header of this name was looked for beyond the boundary.
    bool wasRefused(std::string_view name) const;

    const HeaderDigests& digests() const { return m_digests; }

private:
    std::vector<std::string> m_toolkitFolders;
    std::vector<std::string> m_unwatchedFolders;
    std::vector<std::string> m_allowedFolders;
    std::map<std::string, std::optional<std::string>> m_texts;
    std::vector<std::string> m_refused;
    HeaderDigests m_digests;
};

/// Whether a compile would find the same as it did at each of these places.
bool areUnchanged(const HeaderDigests& headers);
/// The places, each by its real folder.
std::vector<fs::path> placesOf(const HeaderDigests& headers);
/// Those where there was a file.
std::vector<fs::path> filesOf(const HeaderDigests& headers);
/// Those where there was none.
HeaderDigests missesOf(HeaderDigests headers);

/// The same file, named without "." and "..".
fs::path tidyPath(const fs::path& path);

/// Marks a folder as somebody else's work, whose sources may read no header from outside it.
void markBoundary(const fs::path& folder);
/// The nearest folder with that mark that holds the file; empty if there is none.
fs::path boundaryAround(const fs::path& file);
/// The real folders within which a request's files must be; none if it has no boundary.
std::vector<std::string> allowedFoldersOf(const CompileRequest& request);
/// Follows links. With no folders, any file is allowed.
bool isAllowed(const fs::path& file, const std::vector<std::string>& allowedFolders);

} // namespace kpad
