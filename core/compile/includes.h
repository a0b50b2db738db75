#pragma once

#include "core/compile/program.h"
#include "core/support/files.h"

namespace kpad {

/// The user's headers that a compile may read. It errs towards too many: #if is not evaluated.
struct IncludedFiles {
    /// Each place where a header was looked for, so that one that appears there later counts as a change.
    std::map<fs::path, FileStamp> stamps;
    /// False when a macro names a header, which only the compiler can follow.
    bool complete = true;

    bool operator==(const IncludedFiles&) const = default;
};

IncludedFiles findIncludedFiles(const CompileRequest& request);

} // namespace kpad
