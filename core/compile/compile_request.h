#pragma once

#include "core/program/program.h"

namespace kpad {

struct CompileRequest {
    std::string path; ///< Names the source in diagnostics; its folder is searched for headers.
    std::string source;
    std::string architecture;
    std::vector<std::string> options;             ///< For NVRTC, in the long form, with -D and -I among them.
    std::vector<std::string> instances;           ///< Template instances, named in full.
    std::map<std::string, std::string> spellings; ///< The instances, by names for them that use vars.
    /// If set, headers may come only from this folder, the source's, the include folders and the toolkit.
    std::string boundary;

    bool isPtx() const { return namesPtx(path); }
    bool operator==(const CompileRequest&) const = default;
};

} // namespace kpad
