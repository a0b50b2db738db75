#include "core/setup/compile_settings.h"

#include "core/compile/architecture.h"
#include "core/compile/kernel_names.h"
#include "core/compile/options.h"
#include "core/support/text.h"

namespace kpad {
namespace {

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

CompileRequest compileSettings(const Setup& setup, const Variables& variables, const fs::path& folder,
                               FieldReport& report) {
    CompileRequest request{.architecture = setup.compile.arch};
    const auto add = [&](const std::string& field, const std::vector<std::string>& words) {
        report.attempt(field,
                       [&] { std::ranges::move(allowedOptions(words, folder), std::back_inserter(request.options)); });
    };
    if (!request.architecture.empty())
        report.attempt("compile.arch", [&] { Architecture::parse(request.architecture); });
    add("compile.options", setup.compile.options);
    for (const std::string& path : setup.compile.include)
        add("compile.include", {"-I", path});

    for (const NamedText& define : setup.compile.defines) {
        const std::string definition = fmt::format("{}={}", define.name, defineValue(define.text, variables));
        add("compile.defines", {"-D", definition});
        std::string& values = report.values["compile.defines"];
        values += (values.empty() ? "" : ", ") + definition;
    }

    for (const LaunchSetup& launch : setup.launches) {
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
