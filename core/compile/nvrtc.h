#pragma once

#include "core/compile/header_files.h"
#include "core/compile/toolkit.h"

#include "core/compile/compile_request.h"
#include <memory>

namespace kpad {

/// One NVRTC library, loaded at run time. It takes one compile at a time, whatever the thread.
class Nvrtc {
public:
    struct Output {
        bool succeeded = false;
        std::string log;
        std::string ptx;
        Bytes cubin;
        std::vector<std::string> instanceSymbols; ///< One for each of the request's instances.
        /// If this compile precompiled the toolkit's headers: where it had looked for the user's by then, in vain.
        std::optional<HeaderDigests> precompiledMisses;
        bool precompiledUsersHeader = false;
    };

    /// Text that the compiler takes from memory.
    struct Headers {
        std::string prelude;                       ///< Goes before the source.
        std::map<std::string, std::string> byPath; ///< In place of these files' own text.
    };

    explicit Nvrtc(Toolkit toolkit);
    ~Nvrtc();

    const Toolkit& toolkit() const { return m_toolkit; }
    /// Major and minor.
    std::pair<int, int> version() const;
    /// "NVRTC 13.0"
    std::string name() const;
    /// "sm_75", ..., "sm_90", "sm_90a", ...
    std::vector<std::string> architectures() const;

    bool canPrecompile() const { return version() >= std::pair(12, 8); }

    /// Compiles the request's source and instances with exactly `options`. Any header that is not the toolkit's comes
    /// from `files`.
    Output compile(const CompileRequest& request, std::vector<std::string> options, const Headers& headers,
                   HeaderFiles& files) const;
    /// The same, for a caller that need not know which headers were read.
    Output compile(const CompileRequest& request, std::vector<std::string> options, const Headers& headers) const {
        HeaderFiles files(request, m_toolkit.includeFolders);
        return compile(request, std::move(options), headers, files);
    }

private:
    struct Api;

    Toolkit m_toolkit;
    std::unique_ptr<const Api> m_api;
};

} // namespace kpad
