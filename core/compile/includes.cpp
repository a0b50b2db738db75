#include "core/compile/includes.h"

#include "core/compile/options.h"
#include "core/support/error.h"
#include "core/support/text.h"
#include "core/support/text_file.h"

namespace kpad {
namespace {

class IncludeScanner {
public:
    explicit IncludeScanner(const CompileRequest& request) : m_folders(headerFolders(request.path, request.options)) {
        for (const std::string& option : request.options)
            if (option.starts_with("--pre-include="))
                lookFor(option.substr(option.find('=') + 1), m_folders.front());
        scan(request.source, m_folders.front());
    }

    IncludedFiles finish() {
        while (!m_unread.empty()) {
            const fs::path path = std::move(m_unread.back());
            m_unread.pop_back();
            try {
                scan(readFile(path, kMaxTextFileBytes), path.parent_path());
            } catch (const Error&) {
                m_files.complete = false; // The compiler will say what is wrong with it.
            }
        }
        return std::move(m_files);
    }

private:
    void scan(std::string_view text, const fs::path& folder) {
        constexpr std::string_view kKeyword = "include";
        constexpr std::string_view kTest = "__has_include";
        for (std::string_view line : split(text, '\n')) {
            const auto hash = line.find('#');
            line = hash == std::string_view::npos ? "" : trim(line.substr(hash + 1));
            for (auto at = line.find(kTest); at != std::string_view::npos; at = line.find(kTest, at + 1))
                if (const auto open = line.find_first_of("\"<", at); open != std::string_view::npos)
                    lookFor(line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1), folder);
            if (!line.starts_with(kKeyword))
                continue;
            line = trim(line.substr(kKeyword.size()));
            const auto end = line.find_first_of("\">", 1);
            if ((line.starts_with('"') || line.starts_with('<')) && end != std::string_view::npos)
                lookFor(line.substr(1, end - 1), folder);
            else
                m_files.complete = false;
        }
    }

    void lookFor(const fs::path& name, const fs::path& ownFolder) {
        note(ownFolder / name);
        for (const fs::path& folder : m_folders)
            note(folder / name);
    }

    void note(const fs::path& candidate) {
        std::error_code error;
        const fs::path path = fs::weakly_canonical(candidate.parent_path(), error) / candidate.filename();
        if (!error && m_files.stamps.try_emplace(path, stampOf(path)).second && isFile(path))
            m_unread.push_back(path);
    }

    std::vector<fs::path> m_folders;
    std::vector<fs::path> m_unread;
    IncludedFiles m_files;
};

} // namespace

IncludedFiles findIncludedFiles(const CompileRequest& request) {
    return IncludeScanner(request).finish();
}

} // namespace kpad
