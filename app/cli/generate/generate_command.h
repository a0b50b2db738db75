#pragma once

#include "app/cli/command_line.h"

namespace kpad::cli {

void addGenerateCommand(CommandLine& commandLine);

} // namespace kpad::cli
