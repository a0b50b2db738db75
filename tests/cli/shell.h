#pragma once

#include "core/platform/host.h"
#include "tests/support/sandbox.h"

#include <nlohmann/json.hpp>

#include <sys/wait.h>

#include <cstdio>

namespace kpad::test {

using Json = nlohmann::json;

struct Finished {
    int exitCode;
    std::string output;
    Json json() const { return Json::parse(output); }
};

/// Runs a shell command in the sandbox, with the kpad under test first on PATH.
inline Finished shell(const Sandbox& sandbox, const std::string& command) {
    const std::string line = fmt::format("cd '{}' && PATH='{}':\"$PATH\" && {}", sandbox.path("").string(),
                                         executablePath().parent_path().string(), command);
    std::FILE* pipe = ::popen(line.c_str(), "r"); // kpad is tested as a shell runs it.
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe))
        output += static_cast<char>(c);
    const int status = ::pclose(pipe);
    return {WEXITSTATUS(status), output};
}

} // namespace kpad::test
