#pragma once

#include "core/inspect/inspection.h"
#include "tests/support/catch.h"
#include "tests/support/sandbox.h"

namespace kpad::test {

inline std::shared_ptr<const inspect::Inspection> inspected(Sandbox& sandbox, const std::string& source,
                                                            const std::string& launchText = {}) {
    const Result result = sandbox.compile(source, launchText);
    INFO(result.message);
    REQUIRE(result.status == Status::Ok);
    return std::make_shared<const inspect::Inspection>(result.program());
}

/// A kernel called k with that body.
inline std::string ptxKernel(const std::string& body) {
    return ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k() {\n.reg .b32 %r<99>;\n.reg .pred "
           "%p<9>;\n" +
           body + "\nret;\n}\n";
}

} // namespace kpad::test
