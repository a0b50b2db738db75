#pragma once

#include "core/base/symbols.h"
#include "core/program/program.h"

namespace kpad {

/// "blur<float, 3>" as "blur" and "float, 3".
struct TemplateName {
    explicit TemplateName(std::string_view name);
    std::string stem;
    std::string arguments;
};

/// Gives each kernel its name. Overloads keep their parameter types, which alone tell them apart.
void nameKernels(std::vector<Kernel>& kernels);

/// The kernels that `name` may mean. Spaces do not matter, and namespaces may be left out.
/// An empty name means every kernel.
std::vector<const Kernel*> kernelsCalled(const Program& program, std::string_view name);
/// Of the kernels with those names, the one with the most registers; or else the first, or null.
const Kernel* mainKernel(const Program& program, const std::vector<std::string>& names);

/// Null if there is none. Namespaces may be left out.
const KernelTemplate* findTemplate(const Program& program, const std::string& stem);
/// Throws an error that lists the choices unless `name` means exactly one kernel.
const Kernel& findKernel(const Program& program, std::string_view name);

} // namespace kpad
