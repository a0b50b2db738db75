#include "app/cli/command_line.h"

int main(int argc, char** argv) try {
    return static_cast<int>(kpad::cli::CommandLine().run(argc, argv));
} catch (const std::exception& error) { // Such as a closed standard output.
    std::fprintf(stderr, "kpad: %s\n", error.what());
    return static_cast<int>(kpad::Status::Unavailable);
}
