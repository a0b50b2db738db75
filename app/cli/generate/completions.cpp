#include "app/cli/generate/outline.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::cli {
namespace {

std::string withBackslashes(std::string_view text, std::string_view special) {
    std::string escaped;
    for (const char c : text) {
        if (special.find(c) != std::string_view::npos)
            escaped += '\\';
        escaped += c;
    }
    return escaped;
}

/// One word, to all three shells. A backtick is dropped, since they disagree on how to write one.
std::string word(std::string text) {
    std::erase(text, '`');
    return '"' + withBackslashes(text, "\\\"$") + '"';
}

std::string spellingsOf(const OutlinedCommand& command) {
    std::vector<std::string> all;
    for (const OutlinedFlag& flag : command.flags)
        all.push_back(join(flag.spellings, " "));
    return join(all, " ");
}

std::string choicesOfArguments(const OutlinedCommand& command) {
    return command.arguments.empty() ? "" : join(command.arguments.front().choices, " ");
}

std::string bashCase(const OutlinedCommand& command) {
    std::string text = fmt::format("  {})\n    flags={} words={}\n    case $previous in\n", command.name,
                                   word(spellingsOf(command)), word(choicesOfArguments(command)));
    for (const OutlinedFlag& flag : command.flags)
        if (!flag.value.empty())
            text += fmt::format("    {}) words={}{} ;;\n", join(flag.spellings, " | "), word(join(flag.choices, " ")),
                                flag.takesFolder() ? "; compopt +o default -o dirnames 2>/dev/null" : "");
    return text + "    esac\n    ;;\n";
}

std::string zshValue(const OutlinedFlag& flag) {
    if (flag.value.empty())
        return {};
    const std::string files = flag.takesFolder() ? "_files -/" : "_files";
    return fmt::format(":{}:{}", withBackslashes(flag.value, ":"),
                       flag.choices.empty() ? files : fmt::format("({})", join(flag.choices, " ")));
}

std::string zshFlags(const OutlinedCommand& command) {
    std::string text;
    for (const OutlinedFlag& flag : command.flags)
        for (const std::string& spelling : flag.spellings) {
            const char* joint = flag.value.empty() ? "" : spelling.starts_with("--") ? "=" : "+";
            text += " \\\n      " + word(fmt::format("{}{}{}[{}]{}", flag.isRepeatable ? "*" : "", spelling, joint,
                                                     withBackslashes(flag.description, "\\[]"), zshValue(flag)));
        }
    for (const OutlinedFlag& argument : command.arguments)
        text += " \\\n      " + word((argument.isRepeatable ? "*" : "") + zshValue(argument));
    return text;
}

std::string fishFlags(const OutlinedCommand& command, const std::string& start) {
    std::string text;
    for (const OutlinedFlag& flag : command.flags) {
        text += start;
        for (const std::string& spelling : flag.spellings)
            text += spelling.starts_with("--") ? " -l " + spelling.substr(2) : " -s " + spelling.substr(1);
        if (!flag.value.empty())
            text += flag.choices.empty() ? " -r" : " -x -a " + word(join(flag.choices, " "));
        text += fmt::format(" -d {}\n", word(flag.description));
    }
    if (const std::string choices = choicesOfArguments(command); !choices.empty())
        text += fmt::format("{} -f -a {}\n", start, word(choices));
    return text;
}

} // namespace

std::string bashCompletion(const Outline& outline) {
    std::vector<std::string> names;
    std::string cases;
    for (const OutlinedCommand& command : outline.commands) {
        names.push_back(command.name);
        cases += bashCase(command);
    }
    return fmt::format(R"sh(_kpad() {{
  local current=$2 previous=$3 flags={} words={}
  [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  ((COMP_CWORD == 1)) || case ${{COMP_WORDS[1]}} in
{}  esac
  [[ $current == -* ]] && words=$flags
  # With no words, bash offers files.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _kpad kpad
)sh",
                       word(spellingsOf(outline)), word(join(names, " ")), cases);
}

std::string zshCompletion(const Outline& outline) {
    std::string names;
    std::string cases;
    for (const OutlinedCommand& command : outline.commands) {
        names += fmt::format("    {}\n", word(command.name + ':' + command.description));
        cases += fmt::format("  {})\n    _arguments -S{}\n    ;;\n", command.name, zshFlags(command));
    }
    return fmt::format(R"sh(#compdef kpad
_kpad() {{
  local -a subcommands=(
{}  )
  if ((CURRENT == 2)); then
    _describe command subcommands || _arguments{}
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
# This file may be found on fpath, or sourced.
if [[ $funcstack[1] == _kpad ]]; then _kpad "$@"; else compdef _kpad kpad; fi
)sh",
                       names, zshFlags(outline), cases);
}

std::string fishCompletion(const Outline& outline) {
    const std::string beforeCommand = "complete -c kpad -n __fish_use_subcommand";
    std::string text = fishFlags(outline, beforeCommand);
    for (const OutlinedCommand& command : outline.commands)
        text += fmt::format("{} -f -a {} -d {}\n", beforeCommand, command.name, word(command.description)) +
                fishFlags(command, fmt::format("complete -c kpad -n '__fish_seen_subcommand_from {}'", command.name));
    return text;
}

} // namespace kpad::cli
