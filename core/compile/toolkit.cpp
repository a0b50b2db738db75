#include "core/compile/toolkit.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/compile/toolkit_places.h"
#include "core/platform/host.h"

namespace kpad {
namespace {

std::vector<std::string> includeFoldersUnder(const fs::path& root) {
    std::vector<fs::path> candidates;
    for (const char* target : {".", "targets/x86_64-linux", "targets/sbsa-linux"})
        candidates.insert(candidates.end(), {root / target / "include", root / target / "include/cccl"});
    if (root.filename() == "cuda_nvrtc") // pip gives each of CUDA 12's wheels a folder of its own.
        for (const char* wheel : {"cuda_runtime", "cuda_nvcc", "cuda_cccl", "curand"})
            candidates.push_back(root.parent_path() / wheel / "include");
    std::vector<std::string> folders;
    for (const fs::path& candidate : candidates) {
        std::error_code missing;
        const std::string path = fs::canonical(candidate, missing).string();
        if (!missing && !contains(folders, path))
            folders.push_back(path);
    }
    return folders;
}

} // namespace

std::vector<Toolkit> toolkitsUnder(const fs::path& root) {
    std::vector<Toolkit> toolkits;
    for (int major = kNewestCuda; major >= kOldestCuda; --major) {
        for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
            if (const fs::path library = root / folder / fmt::format("libnvrtc.so.{}", major); isFile(library)) {
                toolkits.push_back({library, major, includeFoldersUnder(root)});
                break;
            }
        }
    }
    return toolkits;
}

fs::path findCutlass() {
    for (const fs::path& root : cutlassPlaces())
        if (isFile(root / "include/cutlass/cutlass.h"))
            return fs::absolute(root / "include").lexically_normal();
    return {};
}

std::vector<Toolkit> findToolkits() {
    std::vector<Toolkit> toolkits;
    for (const ToolkitPlace& place : toolkitPlaces())
        std::ranges::move(toolkitsUnder(place.root), std::back_inserter(toolkits));
    for (Toolkit& toolkit : toolkits)
        if (const fs::path cutlass = findCutlass(); !cutlass.empty())
            toolkit.includeFolders.push_back(cutlass.string());
    return toolkits;
}

fs::path findToolkitProgram(std::string_view name) {
    for (const ToolkitPlace& place : toolkitPlaces())
        if (isFile(place.root / "bin" / name))
            return place.root / "bin" / name;
    return findProgram(name);
}

Toolkit chooseToolkit(std::vector<Toolkit> toolkits, ToolkitNeeds needs) {
    if (toolkits.empty())
        throw unavailable("NVRTC 12 or 13 was not found. {}", howToFetch());
    if (needs.driverMajor != 0 && needs.driverMajor < kOldestCuda)
        throw unavailable(
            "The NVIDIA driver supports only CUDA {}. Update it to 525 or later, or run on the CPU engine.",
            needs.driverMajor);
    std::erase_if(toolkits,
                  [&](const Toolkit& toolkit) { return needs.driverMajor != 0 && toolkit.major > needs.driverMajor; });
    if (toolkits.empty())
        throw unavailable("The NVIDIA driver supports CUDA {}, and cannot load what a newer NVRTC makes. {}",
                          needs.driverMajor, howToFetch());
    const auto merit = [&](const Toolkit& toolkit) {
        return std::pair(toolkit.major <= newestCudaFor(needs), -std::ssize(missingHeaders(toolkit)));
    };
    return *std::ranges::max_element(toolkits, {}, merit);
}

} // namespace kpad
