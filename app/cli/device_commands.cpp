#include "app/cli/command_line.h"

namespace kpad::cli {

void addDeviceCommands(CommandLine& commandLine) {
    commandLine.addCommand("devices", "List the devices and the compiler.", devices);
}

} // namespace kpad::cli
