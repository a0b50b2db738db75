#include "app/cli/command_line.h"

namespace kpad::cli {

void addTeachingCommands(CommandLine& /*commandLine*/) {}

} // namespace kpad::cli
