#pragma once

#include "core/compile/program.h"
#include "core/compile/toolkit.h"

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
    };

    /// Text that the compiler takes from memory.
    struct Headers {
        std::string prelude; ///< Goes before the source.
        std::map<std::string, std::string> byName;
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

    /// Compiles the request's source and instances with exactly `options`.
    Output compile(const CompileRequest& request, std::vector<std::string> options, Headers headers) const;

private:
    struct Api;

    Toolkit m_toolkit;
    std::unique_ptr<const Api> m_api;
};

} // namespace kpad
