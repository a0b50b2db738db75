#include "app/cli/command_line.h"

#include "app/cli/generate/outline.h"
#include "core/base/text.h"
#include "core/report/json_report.h"

namespace kpad::cli {
namespace {

struct Generator {
    std::string_view name;
    std::string (*write)(const Outline&);
};

constexpr Generator kGenerators[] = {
    {"man", manualPage}, {"bash", bashCompletion}, {"zsh", zshCompletion}, {"fish", fishCompletion}};

OutlinedFlag outlineFlag(const CLI::Option& option) {
    OutlinedFlag flag{.description = option.get_description(),
                      .isRequired = option.get_required(),
                      .isRepeatable = option.get_items_expected_max() > 1};
    for (const std::string& name : option.get_snames())
        flag.spellings.push_back("-" + name);
    for (const std::string& name : option.get_lnames())
        flag.spellings.push_back("--" + name);
    if (option.get_items_expected_min() == 0 && option.nonpositional())
        return flag;

    // CLI11 tells of the choices only in the name of the type: "TEXT:{ptx,sass}".
    const std::string type = option.get_type_name();
    flag.value = option.nonpositional() ? type.substr(0, type.find(':')) : option.get_name();
    if (const auto brace = type.find(":{"); brace != std::string::npos)
        flag.choices = splitList(type.substr(brace + 2, type.find('}', brace) - brace - 2));
    if (!option.get_default_str().empty())
        flag.description += fmt::format(" (default: {})", option.get_default_str());
    return flag;
}

OutlinedCommand outlineCommand(const CLI::App& app) {
    OutlinedCommand command{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options())
        if (!option->get_group().empty())
            (option->nonpositional() ? command.flags : command.arguments).push_back(outlineFlag(*option));
    return command;
}

Outline outlineOf(const CLI::App& program) {
    Outline outline{outlineCommand(program)};
    for (const CLI::App* command : program.get_subcommands(nullptr))
        if (!command->get_group().empty())
            outline.commands.push_back(outlineCommand(*command));
    return outline;
}

} // namespace

void addGenerateCommand(CommandLine& commandLine) {
    struct Wanted {
        std::string generator;
        const CLI::App* program = nullptr;
    };
    const auto wanted = std::make_shared<Wanted>();
    CLI::App& command = commandLine.addCommand(
        "generate", "Print kpad's manual page, or its completion for a shell.", [wanted](const Arguments& arguments) {
            const std::string text = findNamed(kGenerators, wanted->generator)->write(outlineOf(*wanted->program));
            fmt::print("{}", arguments.json ? jsonReport(Result{.message = text}) + '\n' : text);
            return Status::Ok;
        });
    command.add_option("WHAT", wanted->generator, "The page, or the shell")
        ->required()
        ->check(CLI::IsMember(namesOf(kGenerators)));
    wanted->program = command.get_parent();
}

} // namespace kpad::cli
