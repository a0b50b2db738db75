#pragma once

#include <string>
#include <vector>

namespace kpad::cli {

/// A flag or a positional argument.
struct OutlinedFlag {
    std::vector<std::string> spellings; ///< With their dashes; none for a positional argument.
    std::string value;                  ///< What it takes, such as DIR; empty if it takes nothing.
    std::vector<std::string> choices;   ///< Empty unless the value must be one of these.
    std::string description;
    bool isRequired = false;
    bool isRepeatable = false;

    bool takesFolder() const { return value == "DIR"; }
};

struct OutlinedCommand {
    std::string name;
    std::string description;
    std::vector<OutlinedFlag> arguments;
    std::vector<OutlinedFlag> flags;
};

/// What --help shows, as data. The manual page and the completions are made from it, and so cannot fall behind.
struct Outline : OutlinedCommand {
    std::vector<OutlinedCommand> commands;
};

std::string manualPage(const Outline& outline);
std::string bashCompletion(const Outline& outline);
std::string zshCompletion(const Outline& outline);
std::string fishCompletion(const Outline& outline);

} // namespace kpad::cli
