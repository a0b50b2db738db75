#pragma once

#include "core/compile/program.h"

namespace kpad {

/// Stands for template arguments that are too long to demangle.
constexpr const char* kUnreadArguments = "<...>";

/// The C++ declaration of a mangled symbol; any other name is returned as it is.
std::string demangle(const std::string& symbol);
/// The name as it is written in C++: with namespaces and template arguments, without types around it.
std::string plainName(const std::string& symbol);
/// The text with each mangled symbol in it replaced by its plain name.
std::string withReadableNames(std::string_view text);

/// "blur<float, 3>" as "blur" and "float, 3".
struct TemplateName {
    explicit TemplateName(std::string_view name);
    std::string stem;
    std::string arguments;
};

std::vector<std::string> splitTemplateArguments(std::string_view arguments);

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
