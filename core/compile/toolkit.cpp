#include "core/compile/toolkit.h"

#include "core/support/basics.h"
#include "core/support/error.h"
#include "core/support/host.h"

namespace kpad {
namespace {

constexpr int kOldestMajor = 12;
constexpr int kNewestMajor = 13;
/// NVRTC 13 compiles for nothing older.
constexpr int kOldestArchitectureOf13 = 75;

constexpr std::array kLibraryHeaders{"cuda_fp16.h", "crt/mma.h", "cuda/std/version", "curand_kernel.h"};

bool hasHeader(const Toolkit& toolkit, std::string_view name) {
    return std::ranges::any_of(toolkit.includeFolders, [&](const fs::path& folder) { return isFile(folder / name); });
}

fs::path fetchedFolder() {
    return executablePath().parent_path().parent_path().parent_path() / ".toolkit";
}

std::vector<fs::path> searchRoots() {
    if (const std::string only = environmentVariable("KERNELPAD_CUDA"); !only.empty())
        return {only};
    std::vector<fs::path> roots{environmentVariable("CUDA_HOME"), environmentVariable("CUDA_PATH"),
                                findProgram("nvcc").parent_path().parent_path()};
    for (const char* folder : {"/usr/local", "/opt"})
        std::ranges::copy(entriesStartingWith(folder, "cuda"), std::back_inserter(roots));
    roots.insert(roots.end(), {"/usr", fetchedFolder() / "cu13", fetchedFolder() / "cu12"});
    std::erase(roots, fs::path());
    return roots;
}

} // namespace

std::vector<Toolkit> toolkitsUnder(const fs::path& root) {
    std::vector<Toolkit> toolkits;
    for (int major = kNewestMajor; major >= kOldestMajor; --major) {
        for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
            Toolkit toolkit{root / folder / fmt::format("libnvrtc.so.{}", major), major};
            if (!isFile(toolkit.library))
                continue;
            for (const char* include :
                 {"include", "include/cccl", "targets/x86_64-linux/include", "targets/x86_64-linux/include/cccl"}) {
                std::error_code missing;
                const std::string path = fs::canonical(root / include, missing).string();
                if (!missing && !contains(toolkit.includeFolders, path))
                    toolkit.includeFolders.push_back(path);
            }
            toolkits.push_back(std::move(toolkit));
            break;
        }
    }
    return toolkits;
}

fs::path findCutlass() {
    for (const fs::path& root : {fs::path(environmentVariable("CUTLASS_PATH")), fetchedFolder() / "cutlass"})
        if (!root.empty() && isFile(root / "include/cutlass/cutlass.h"))
            return fs::absolute(root / "include").lexically_normal();
    return {};
}

std::vector<Toolkit> findToolkits() {
    std::vector<Toolkit> toolkits;
    for (const fs::path& root : searchRoots())
        std::ranges::move(toolkitsUnder(root), std::back_inserter(toolkits));
    for (Toolkit& toolkit : toolkits)
        if (const fs::path cutlass = findCutlass(); !cutlass.empty())
            toolkit.includeFolders.push_back(cutlass.string());
    return toolkits;
}

fs::path findToolkitProgram(std::string_view name) {
    for (const fs::path& root : searchRoots())
        if (isFile(root / "bin" / name))
            return root / "bin" / name;
    return findProgram(name);
}

Toolkit chooseToolkit(std::vector<Toolkit> toolkits, ToolkitNeeds needs) {
    if (toolkits.empty())
        throw unavailable("NVRTC 12 or 13 was not found. Run scripts/fetch-cuda, or set KERNELPAD_CUDA to the folder "
                          "of a CUDA toolkit.");
    if (needs.driverMajor != 0 && needs.driverMajor < kOldestMajor)
        throw unavailable(
            "The NVIDIA driver supports only CUDA {}. Update it to 525 or later, or run on the CPU engine.",
            needs.driverMajor);
    std::erase_if(toolkits,
                  [&](const Toolkit& toolkit) { return needs.driverMajor != 0 && toolkit.major > needs.driverMajor; });
    if (toolkits.empty())
        throw unavailable("The NVIDIA driver supports CUDA {0}, and cannot load what a newer NVRTC makes. Run "
                          "scripts/fetch-cuda {0}, or update the driver.",
                          needs.driverMajor);
    const auto merit = [&](const Toolkit& toolkit) {
        const bool tooNew =
            toolkit.major > kOldestMajor && needs.architecture != 0 && needs.architecture < kOldestArchitectureOf13;
        return std::pair(!tooNew, std::ranges::count_if(kLibraryHeaders,
                                                        [&](const char* name) { return hasHeader(toolkit, name); }));
    };
    return *std::ranges::max_element(toolkits, {}, merit);
}

} // namespace kpad
