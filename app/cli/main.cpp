#include "app/cli/command_line.h"

#include <fcntl.h>
#include <unistd.h>

namespace {

/// The next file to be opened would take a closed stream's number, and get what is printed. This one refuses writes.
void occupyClosedStreams() {
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (::fcntl(stream, F_GETFD) < 0)
            ::open("/dev/null", O_RDONLY);
}

} // namespace

int main(int argc, char** argv) try {
    occupyClosedStreams();
    const kpad::Status status = kpad::cli::CommandLine().run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw kpad::unavailable("Could not write to standard output. Is the disk full?");
    return static_cast<int>(status);
} catch (const std::exception& error) {
    std::fprintf(stderr, "kpad: %s\n", error.what());
    return static_cast<int>(kpad::Status::Unavailable);
}
