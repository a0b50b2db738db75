#include "core/config/compile_settings.h"

#include "core/base/text.h"
#include "core/compile/host/tokens.h"
#include "core/compile/options.h"
#include "core/gpu/architecture.h"
#include "core/program/kernel_names.h"

namespace kpad {
namespace {

std::vector<std::string> splitTemplateArguments(std::string_view arguments) {
    const host::Tokens tokens = host::tokenize(arguments);
    std::vector<std::string> parts;
    std::ranges::transform(host::splitAtCommas(tokens), std::back_inserter(parts), host::spell);
    return parts;
}

/// An expression that names a var is evaluated; anything else is C++ and is passed as it is.
std::string defineValue(const std::string& text, const Variables& variables) {
    try {
        const Expression expression(text, variables, Expression::Scope::Single);
        const auto names = namesIn(text);
        const auto isVar = [&](const std::string& name) { return variables.contains(name); };
        return !names.empty() && !expression.usesSuffix() && std::ranges::all_of(names, isVar)
                   ? expression.value().text()
                   : text;
    } catch (const Error&) {
        return text;
    }
}

} // namespace

CompileRequest compileSettings(const Config& config, const Variables& variables, const fs::path& folder,
                               FieldReport& report) {
    CompileRequest request{.architecture = config.compile.arch};
    const auto add = [&](const std::string& field, const std::vector<std::string>& words) {
        report.attempt(field,
                       [&] { std::ranges::move(allowedOptions(words, folder), std::back_inserter(request.options)); });
    };
    if (!request.architecture.empty())
        report.attempt("compile.arch", [&] { Architecture::parse(request.architecture); });
    add("compile.options", config.compile.options);
    for (const std::string& path : config.compile.include)
        add("compile.include", {"-I", path});

    for (const NamedText& define : config.compile.defines) {
        const std::string definition = fmt::format("{}={}", define.name, defineValue(define.text, variables));
        add("compile.defines", {"-D", definition});
        std::string& values = report.values["compile.defines"];
        values += (values.empty() ? "" : ", ") + definition;
    }

    for (const LaunchConfig& launch : config.launches) {
        if (!launch.kernel.ends_with('>'))
            continue;
        const TemplateName name(launch.kernel);
        std::vector<std::string> arguments = splitTemplateArguments(name.arguments);
        bool usesVars = false;
        for (std::string& argument : arguments) {
            const std::string value = defineValue(argument, variables);
            usesVars = std::exchange(argument, value) != value || usesVars;
        }
        const std::string instance = usesVars ? fmt::format("{}<{}>", name.stem, join(arguments, ", ")) : launch.kernel;
        if (usesVars)
            request.spellings[launch.kernel] = instance;
        if (!contains(request.instances, instance))
            request.instances.push_back(instance);
    }
    return request;
}

} // namespace kpad
