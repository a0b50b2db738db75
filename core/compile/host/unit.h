#pragma once

#include "core/compile/header_files.h"
#include "core/compile/host/tokens.h"

#include "core/compile/compile_request.h"
#include <deque>

namespace kpad::host {

/// A source and the user's headers that it includes, preprocessed. The toolkit's headers are not read.
struct Unit {
    struct File {
        std::string path;
        std::string_view text;
    };

    struct Include {
        /// A tested header is one of the user's that a __has_include finds; that expression is its directive.
        enum class Kind : std::uint8_t { Local, Tested, HostOnly, Missing };
        Kind kind;
        std::string name; ///< For a local or tested header, its whole path.
        Extent directive;
    };

    /// A branch of an #if that is taken to be false.
    struct Skipped {
        Extent text;              ///< From its own directive on.
        std::uint32_t chainStart; ///< Where the #if stands.
    };

    /// An #if that tests a name which is not defined, after a missing header that might have defined it.
    struct Doubt {
        std::string name;
        Extent chain; ///< From the word "if" to the word "endif".
    };

    Unit() = default;
    Unit(const Unit&) = delete;
    Unit(Unit&&) noexcept = default;
    Unit& operator=(const Unit&) = delete;
    Unit& operator=(Unit&&) noexcept = default;
    ~Unit() = default;

    std::deque<std::string> texts; ///< What the files and the tokens refer to.
    std::vector<File> files;       ///< The source is the first.
    std::vector<Include> includes;
    std::vector<Skipped> skipped;
    std::vector<Doubt> doubts;
    std::vector<Extent> macroUses;
    Tokens tokens;
    std::map<Extent, std::string_view> renamed; ///< Names in conditions, and the macros that stand for them.
    bool includesCutlass = false;

    /// Where the token stands, or the macro that made it.
    Extent placeOf(const Token& token) const {
        return token.use == Token::kNoUse ? token.extent : macroUses[token.use];
    }
    int lineOf(std::uint32_t file, std::uint32_t offset) const;
};

/// What NVRTC defines, and what a program takes for granted of its host.
struct Environment {
    std::pair<int, int> compilerVersion;
    /// Where the branch stands that NVRTC has been seen to take, by file and #if. It knows macros that we do not.
    std::map<std::pair<std::string, std::uint32_t>, std::uint32_t> takenBranches;

    /// The definitions that NVRTC lacks, as lines of C++.
    std::string hostMacros() const;
};

/// Throws if the macros or the includes go past a limit. The unit refers to the texts in `files`.
Unit preprocess(const CompileRequest& request, HeaderFiles& files, const Environment& environment);

/// Whether a header is the standard library's, the system's or a host library's.
bool isHostOnlyHeader(std::string_view name);

} // namespace kpad::host
