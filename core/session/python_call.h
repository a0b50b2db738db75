#pragma once

#include "core/session/python_code.h"
#include "core/workers/outcome.h"

namespace kpad {

struct PythonCall {
    PythonCode code;
    std::string function;
    Variables variables;
    bool importsAnyNeighbour = false; ///< And not only the modules of `code`.
    double timeoutSeconds = 0;
};

/// Calls the function with the buffers as they were before a run, and saves what it returns as the .npy `answer`.
/// Returns the files that it was seen to read.
std::vector<fs::path> callPython(const PythonCall& call, const Outcome& inputs, const fs::path& answer,
                                 const std::stop_token& stop);

} // namespace kpad
