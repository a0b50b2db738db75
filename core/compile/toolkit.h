#pragma once

#include "core/platform/files.h"

#include <vector>

namespace kpad {

/// An NVRTC library and the headers that came with it.
struct Toolkit {
    fs::path library;
    int major = 0;
    std::vector<std::string> includeFolders;
};

/// The toolkit installed under `root`, by NVIDIA's installer, a distribution, conda or pip; each version found.
std::vector<Toolkit> toolkitsUnder(const fs::path& root);

/// Installed toolkits first, then those that scripts/fetch-cuda put in the checkout. If KERNELPAD_CUDA names a
/// folder, only that is searched.
std::vector<Toolkit> findToolkits();

/// CUTLASS's include folder, under CUTLASS_PATH or where scripts/fetch-cuda puts it; empty if there is none.
fs::path findCutlass();

/// A program such as nvdisasm, from the same places or from PATH; an empty path if there is none.
fs::path findToolkitProgram(std::string_view name);

/// What the code has to run on. Zeros ask for nothing.
struct ToolkitNeeds {
    int driverMajor = 0;
    int architecture = 0;

    bool operator==(const ToolkitNeeds&) const = default;
};

/// The first toolkit that suits, with complete headers if possible. Throws an error that says how to get one.
Toolkit chooseToolkit(std::vector<Toolkit> toolkits, ToolkitNeeds needs);

} // namespace kpad
