#pragma once

#include "core/program/program.h"
#include "core/ptx/module.h"

namespace kpad {

/// Reads the kernel and the functions that it names. Only guesses and the choice of what to show rest on the answer.
KernelTraits kernelTraitsOf(const ptx::Module& module, const ptx::Function& kernel);

/// A guess at what each pointer points to, by its offset in the parameter block, from the first access through it.
std::map<std::uint64_t, ElementType> pointeeTypesOf(const ptx::Function& kernel);

/// The sum of the __shared__ variables that the kernel can reach, for a source that ptxas has not seen.
std::uint64_t staticSharedBytes(const ptx::Module& module, const ptx::Function& kernel);

} // namespace kpad
