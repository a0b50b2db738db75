#include "core/compile/precompiled_headers.h"

#include "core/base/text.h"
#include "core/compile/host/tokens.h"
#include "core/compile/nvrtc_text.h"
#include "core/compile/options.h"

#include <fmt/format.h>

namespace kpad {
namespace {

constexpr std::uint64_t kMaxBytes = 1 << 30;
constexpr std::size_t kMaxEntries = 8;
constexpr int kMaxHeaderDepth = 8;

/// The directives before a text's first declaration.
std::vector<host::TokenSpan> leadingDirectives(host::TokenSpan tokens) {
    std::vector<host::TokenSpan> directives;
    while (tokens.size() > 1 && tokens[0] == "#" && !tokens[1].startsLine) {
        const auto end = std::find_if(tokens.begin() + 1, tokens.end(), std::mem_fn(&host::Token::startsLine));
        directives.emplace_back(tokens.begin(), end);
        tokens = {end, tokens.end()};
    }
    return directives;
}

std::string textOf(host::TokenSpan directive, std::string_view text) {
    const std::uint32_t begin = directive.front().extent.begin;
    return std::string(text.substr(begin, directive.back().extent.end - begin)) + '\n';
}

class PrefixFinder {
public:
    PrefixFinder(const CompileRequest& request, const Nvrtc::Headers& headers, HeaderFiles& files)
        : m_request(request), m_headers(headers), m_files(files),
          m_folders(headerFolders(request.path, request.options)) {}

    HeaderPrefix find() const {
        const std::string_view text = m_request.source;
        const host::Tokens tokens = host::tokenize(text);
        std::string read;
        std::string kept;
        std::string forward;
        std::size_t stop = 0;
        int depth = 0;
        for (const host::TokenSpan directive : leadingDirectives(tokens)) {
            const bool isInclude = directive[1] == "include";
            // NVRTC would remember these lines' effects, and neither look for the header nor print the message again.
            const bool mustBeRead = contains(directive, "__has_include") || directive[1].isOneOf({"line", "warning"}) ||
                                    contains(directive, "message");
            if (mustBeRead || (isInclude && !isToolkits(nameIn(directive, text), m_folders.front()))) {
                if (isInclude && depth == 0)
                    forward = includesThatBegin(nameIn(directive, text), m_folders.front(), 0);
                if (!forward.empty()) {
                    kept = read;
                    stop = directive.front().extent.begin;
                }
                break;
            }
            read += textOf(directive, text);
            depth += directive[1].text.starts_with("if") ? 1 : directive[1] == "endif" ? -1 : 0;
            // The defines after the last include are the ones that people tune, so they stay out.
            if (depth == 0 && read.find("include", kept.size()) != std::string::npos) {
                kept = read;
                stop = directive.back().extent.end;
            }
        }
        const std::string_view head = text.substr(0, stop);
        return {kept + forward, fmt::format("{}\n{}#pragma nv_hdrstop\n#line {}\n{}", head, forward,
                                            std::ranges::count(head, '\n') + 1, text.substr(stop))};
    }

private:
    /// Empty if a macro gives the name.
    static std::string nameIn(host::TokenSpan directive, std::string_view text) {
        const std::string name = directive.size() > 2 ? textOf(directive.subspan(2), text) : "";
        return name.starts_with('<') || name.starts_with('"') ? name.substr(1, name.find_first_of("\">", 1) - 1) : "";
    }

    fs::path findUsers(const std::string& name, const fs::path& ownFolder) const {
        if (m_files.read(ownFolder / name))
            return ownFolder / name;
        const auto found =
            std::ranges::find_if(m_folders, [&](const fs::path& each) { return m_files.read(each / name); });
        return found == m_folders.end() ? fs::path() : *found / name;
    }

    bool isToolkits(const std::string& name, const fs::path& ownFolder) const {
        return m_files.isInToolkit(name) && findUsers(name, ownFolder).empty();
    }

    /// Any other directive than a guard may change what the includes after it mean.
    std::string includesThatBegin(const std::string& name, const fs::path& ownFolder, int depth) const {
        const fs::path path = findUsers(name, ownFolder);
        if (path.empty() || depth > kMaxHeaderDepth)
            return {};
        const auto replaced = m_headers.byPath.find(tidyPath(path));
        const std::string& text = replaced != m_headers.byPath.end() ? replaced->second : *m_files.read(path);
        const host::Tokens tokens = host::tokenize(text);
        const auto all = leadingDirectives(tokens);
        const bool hasGuard = all.size() > 1 && all[0].size() == 3 && all[1].size() == 3 && all[0][1] == "ifndef" &&
                              all[1][1] == "define" && all[0][2] == all[1][2].text;
        std::string includes;
        for (const host::TokenSpan directive : std::span(all).subspan(hasGuard ? 2 : 0)) {
            if (directive[1] == "pragma" && directive.back() == "once")
                continue;
            if (directive[1] != "include")
                break;
            const std::string inner = nameIn(directive, text);
            if (!isToolkits(inner, path.parent_path()))
                return includes + includesThatBegin(inner, path.parent_path(), depth + 1);
            // This one header has no guard, and its meaning depends on where it stands.
            includes += inner.ends_with("assert.h") || inner.ends_with("cassert") ? "" : textOf(directive, text);
        }
        return includes;
    }

    const CompileRequest& m_request;
    const Nvrtc::Headers& m_headers;
    HeaderFiles& m_files;
    std::vector<fs::path> m_folders;
};

std::uint64_t bytesIn(const fs::path& folder) {
    std::uint64_t total = 0;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder, error))
        if (const std::uint64_t size = entry.file_size(error); !error)
            total += size;
    return total;
}

void removeFolder(const fs::path& folder) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
}

} // namespace

HeaderPrefix findHeaderPrefix(const CompileRequest& request, const Nvrtc::Headers& headers, HeaderFiles& files) {
    return PrefixFinder(request, headers, files).find();
}

void PrecompiledHeaders::configure(const fs::path& folder, bool mayCreate) {
    if (std::exchange(m_folder, folder) != folder) {
        m_entries.clear();
        std::error_code ignored;
        for (const auto& left : fs::directory_iterator(folder, ignored))
            removeFolder(left);
    }
    m_mayCreate = mayCreate;
    m_wasMissed = false;
}

Nvrtc::Output PrecompiledHeaders::compile(const Nvrtc& nvrtc, const CompileRequest& request,
                                          const std::vector<std::string>& options, const Nvrtc::Headers& headers,
                                          HeaderFiles& files) {
    const auto comesFirst = [](const std::string& option) { return option.starts_with("--pre-include="); };
    if (m_folder.empty() || !nvrtc.canPrecompile() || std::ranges::any_of(options, comesFirst) ||
        needsAlias(request.path))
        return nvrtc.compile(request, options, headers, files);

    HeaderPrefix prefix = findHeaderPrefix(request, headers, files);
    Entry entry{join({nvrtc.toolkit().library, request.path, request.boundary, join(options, "\n"), headers.prelude,
                      prefix.directives},
                     "\n")};
    std::error_code failed;
    if (const auto known = std::ranges::find(m_entries, entry.key, &Entry::key); known != m_entries.end()) {
        if (files.adopt(known->misses))
            entry = *known;
        else
            removeFolder(known->folder);
        m_entries.erase(known);
    }
    if (entry.folder.empty() && m_mayCreate) {
        entry.folder = m_folder / std::to_string(++m_created);
        fs::create_directory(entry.folder, failed);
    }
    if (!entry.folder.empty() && !failed) {
        CompileRequest marked = request;
        marked.source = std::move(prefix.source);
        std::vector<std::string> all = options;
        all.insert(all.end(),
                   {"--pch", "--pch-dir=" + entry.folder.string(), "--pch-messages=false", "--pch-verbose=false"});
        Nvrtc::Output output = nvrtc.compile(marked, all, headers, files);
        // A full disk, or a folder that has been cleaned away, is no mistake of the user's.
        const auto mentions = [&](std::string_view word) { return output.log.find(word) != std::string::npos; };
        if (!mentions(entry.folder.string()) && !mentions("PCH") && !mentions("precompiled header") &&
            !mentions("nv_hdrstop")) {
            entry.misses = output.precompiledMisses.value_or(entry.misses);
            // One of the toolkit's headers may include one of the user's.
            if (output.precompiledUsersHeader)
                removeFolder(entry.folder);
            else
                m_entries.push_front(std::move(entry));
            trim();
            return output;
        }
        removeFolder(entry.folder);
    }
    m_wasMissed = true;
    return nvrtc.compile(request, options, headers, files);
}

void PrecompiledHeaders::trim() {
    std::uint64_t total = 0;
    std::size_t kept = 0;
    for (const Entry& entry : m_entries) {
        total += bytesIn(entry.folder);
        if (kept == 0 || (kept < kMaxEntries && total <= kMaxBytes))
            ++kept;
        else
            removeFolder(entry.folder);
    }
    m_entries.resize(kept);
}

} // namespace kpad
