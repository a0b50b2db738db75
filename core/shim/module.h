#pragma once

#include "core/engine/loaded_module.h"
#include "core/shim/context.h"
#include "core/shim/image.h"

namespace kpad::shim {

/// What a program may set on a kernel.
struct FunctionAttributes {
    std::optional<int> maxDynamicSharedBytes;
    int carveout = -1;
    bool allowsNonPortableClusters = false;
};

/// An image in one context.
struct Module {
    std::shared_ptr<Context> context;
    std::shared_ptr<const Image> image;
    std::unique_ptr<engine::LoadedModule> loaded;
    CUmodule handle = nullptr;
    bool isLibrarys = false;
    std::map<std::string, CUdeviceptr> variables;
    std::map<std::string, CUfunction> functions;
};

struct Function {
    std::shared_ptr<Module> module;
    const Kernel* kernel = nullptr;
    std::shared_ptr<FunctionAttributes> tuning;
    std::string obstacle;                                         ///< Why the engine cannot run it, if it cannot.
    std::optional<std::map<std::uint64_t, ElementType>> pointees; ///< Known from its first launch.
};

/// An image that is loaded into each context when that first needs it.
struct Library {
    std::shared_ptr<const Image> image;
    std::map<std::string, CUkernel> kernels;
    std::map<CUcontext, CUmodule> modules;
    std::map<std::pair<CUdevice, std::string>, std::shared_ptr<FunctionAttributes>> tunings;

    std::shared_ptr<FunctionAttributes> tuningOf(CUdevice device, const Kernel& kernel);
};

struct LibraryKernel {
    CUlibrary library = nullptr;
    const Kernel* kernel = nullptr;
};

/// The caller must have the queue's turn.
CUmodule loadModule(const std::shared_ptr<Context>& context, std::shared_ptr<const Image> image,
                    const JitOptions& options, Library* library = nullptr);
void unloadModule(CUmodule handle);
CUmodule moduleOf(Library& library, const std::shared_ptr<Context>& context);
/// A CUkernel may stand for a CUfunction, and then means that kernel in the given context.
std::shared_ptr<Function> functionOf(CUfunction handle, const std::shared_ptr<Context>& context);

} // namespace kpad::shim
