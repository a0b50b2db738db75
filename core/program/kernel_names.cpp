#include "core/program/kernel_names.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace kpad {

TemplateName::TemplateName(std::string_view name) : stem(trim(name.substr(0, name.find('<')))) {
    if (const auto open = name.find('<'); open != std::string_view::npos && name.ends_with('>'))
        arguments = trim(name.substr(open + 1, name.size() - open - 2));
}

void nameKernels(std::vector<Kernel>& kernels) {
    std::map<std::string, int> uses;
    for (Kernel& kernel : kernels)
        ++uses[kernel.name = plainName(kernel.symbol)];
    for (Kernel& kernel : kernels)
        if (uses[kernel.name] > 1)
            kernel.name = demangle(kernel.symbol) != kernel.name ? demangle(kernel.symbol) : kernel.symbol;
}

std::vector<const Kernel*> kernelsCalled(const Program& program, std::string_view name) {
    const std::string wanted = withoutSpaces(name);
    std::vector<const Kernel*> exact;
    std::vector<const Kernel*> partial;
    for (const Kernel& kernel : program.kernels) {
        const std::string plain = withoutSpaces(plainName(kernel.symbol));
        const std::string stem = plain.substr(0, plain.find('<'));
        const bool isAlias =
            std::ranges::any_of(kernel.aliases, [&](const auto& alias) { return withoutSpaces(alias) == wanted; });
        if (wanted.empty() || isAlias || wanted == plain || wanted == kernel.symbol ||
            wanted == withoutSpaces(demangle(kernel.symbol)))
            exact.push_back(&kernel);
        else if (stem == wanted || stem.ends_with("::" + wanted))
            partial.push_back(&kernel);
    }
    return exact.empty() ? partial : exact;
}

const Kernel* mainKernel(const Program& program, const std::vector<std::string>& names) {
    const Kernel* largest = nullptr;
    for (const std::string& name : names)
        if (const auto matches = kernelsCalled(program, name);
            !matches.empty() && (!largest || matches[0]->registers > largest->registers))
            largest = matches[0];
    return largest || program.kernels.empty() ? largest : &program.kernels.front();
}

const KernelTemplate* findTemplate(const Program& program, const std::string& stem) {
    const auto found = std::ranges::find_if(program.templates, [&](const KernelTemplate& each) {
        return each.name == stem || each.name.ends_with("::" + stem);
    });
    return found == program.templates.end() ? nullptr : &*found;
}

const Kernel& findKernel(const Program& program, std::string_view name) {
    const auto matches = kernelsCalled(program, name);
    if (matches.size() == 1)
        return *matches.front();
    if (const KernelTemplate* bare = findTemplate(program, std::string(name)); bare && matches.empty())
        throw badInput("{} is a template, and needs its arguments: <{}>.", name, join(bare->parameters, ", "));
    if (program.kernels.empty())
        throw badInput("{}", program.whyNoKernel.empty() ? "The source has no kernel to run." : program.whyNoKernel);
    std::vector<std::string> names;
    for (const Kernel& kernel : program.kernels)
        if (matches.empty() || contains(matches, &kernel))
            names.push_back(kernel.name);
    if (matches.empty())
        throw badInput("There is no kernel '{}'. The source has {}.", excerpt(name), join(names, ", "));
    throw badInput("Name the kernel to launch: {}.", join(names, " or "));
}

} // namespace kpad
