#pragma once

#include "core/data/array.h"
#include "core/gpu/launch_shape.h"
#include "core/shim/memory.h"
#include "core/shim/module.h"

namespace kpad::shim {

/// A launch whose arguments have been checked and copied.
struct Launch {
    std::shared_ptr<Function> function;
    LaunchShape shape;
    Bytes parameters;

    const Kernel& kernel() const { return *function->kernel; }
    Module& module() const { return *function->module; }
};

/// Memory that a launch's parameters point into, named after the first of them that does.
struct ArgumentBuffer {
    std::string name;
    MemoryBlock block;
    ArrayForm form;
    std::map<std::uint64_t, std::uint64_t> uses; ///< The byte that each pointer names, by its place in the parameters.
};

int maxThreadsOf(const Kernel& kernel);
int maxDynamicSharedBytesOf(const Kernel& kernel, const FunctionAttributes& tuning);
/// On one multiprocessor.
int residentBlocksOf(const Kernel& kernel, std::uint64_t blockThreads, std::uint64_t dynamicSharedBytes);

/// Refuses what a GPU would refuse, with its codes.
Launch prepareLaunch(std::shared_ptr<Function> function, const LaunchShape& shape, void** arguments, void** extra);
void submitLaunch(const Launch& launch, Stream& stream);

} // namespace kpad::shim
