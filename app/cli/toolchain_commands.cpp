#include "app/cli/command_line.h"

namespace kpad::cli {

void addToolchainCommands(CommandLine& /*commandLine*/) {}

} // namespace kpad::cli
