#include "core/compile/kernel_names.h"

#include "core/compile/host/tokens.h"
#include "core/support/error.h"
#include "core/support/text.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace kpad {
namespace {

/// Where the parameter list of a demangled function starts; its length if there is none.
std::size_t parameterListStart(std::string_view declaration) {
    int depth = 0;
    for (std::size_t i = declaration.size(); declaration.ends_with(')') && i-- > 0;) {
        depth += declaration[i] == ')' ? 1 : 0;
        if (declaration[i] == '(' && --depth == 0)
            return i;
    }
    return declaration.size();
}

/// NVRTC wraps what has internal linkage in a namespace of its own, which the user never wrote.
std::string withoutHiddenScopes(std::string name) {
    for (const std::string_view scope : {"(anonymous namespace)", "_INTERNAL_", "_GLOBAL__N_"})
        for (auto at = name.find(scope); at != std::string::npos && name.find("::", at) != std::string::npos;
             at = name.find(scope))
            name.erase(at, name.find("::", at) + 2 - at);
    return name.starts_with("void ") ? name.substr(5) : name;
}

/// The demangler gives up on the very long symbols that CUTLASS makes. Their names can still be read from the front.
std::string leadingName(std::string_view symbol) {
    const bool isNested = symbol.starts_with("_ZN");
    std::string_view rest = symbol.substr(isNested ? 3 : 2);
    std::vector<std::string> parts;
    do {
        rest.remove_prefix(rest.starts_with('L') ? 1 : 0);
        const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
        const auto length = parseCount(rest.substr(0, digits));
        if (!length || *length > rest.size() - digits)
            break;
        parts.emplace_back(rest.substr(digits, *length));
        rest.remove_prefix(digits + *length);
    } while (isNested);
    return parts.empty() ? std::string(symbol) : join(parts, "::") + (rest.starts_with('I') ? kUnreadArguments : "");
}

} // namespace

std::string demangle(const std::string& symbol) {
    if (!symbol.starts_with("_Z"))
        return symbol;
    int status = 0;
    const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, &status),
                                                      std::free);
    return withoutHiddenScopes(text ? text.get() : leadingName(symbol));
}

std::string plainName(const std::string& symbol) {
    const std::string declaration = demangle(symbol);
    return declaration.substr(0, parameterListStart(declaration));
}

std::string withReadableNames(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto wordLength =
            static_cast<std::size_t>(std::ranges::find_if_not(text, isIdentifierCharacter) - text.begin());
        const std::string_view piece = text.substr(0, std::max<std::size_t>(wordLength, 1));
        result += plainName(std::string(piece));
        text.remove_prefix(piece.size());
    }
    return result;
}

TemplateName::TemplateName(std::string_view name) : stem(trim(name.substr(0, name.find('<')))) {
    if (const auto open = name.find('<'); open != std::string_view::npos && name.ends_with('>'))
        arguments = trim(name.substr(open + 1, name.size() - open - 2));
}

std::vector<std::string> splitTemplateArguments(std::string_view arguments) {
    const host::Tokens tokens = host::tokenize(arguments);
    std::vector<std::string> parts;
    std::ranges::transform(host::splitAtCommas(tokens), std::back_inserter(parts), host::spell);
    return parts;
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
