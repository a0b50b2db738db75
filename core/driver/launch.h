#pragma once

#include "core/driver/memory.h"
#include "core/driver/module.h"
#include "core/setup/plan.h"

namespace kpad::driver {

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
int maxDynamicSharedBytesOf(const Kernel& kernel, const Tuning& tuning);
/// On one multiprocessor.
int residentBlocksOf(const Kernel& kernel, std::uint64_t blockThreads, std::uint64_t dynamicSharedBytes);

/// Refuses what a GPU would refuse, with its codes.
Launch prepareLaunch(std::shared_ptr<Function> function, const LaunchShape& shape, void** arguments, void** extra);
void submitLaunch(const Launch& launch, Stream& stream);

} // namespace kpad::driver
