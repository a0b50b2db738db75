#include "app/cli/command_line.h"
#include "app/cli/requests.h"
#include "core/gpu/architecture.h"
#include "core/session/program_session.h"

namespace kpad::cli {
namespace {

struct ExecFlags {
    ProgramRequest request;
    std::string device;
    std::string architecture;
};

Status exec(ExecFlags flags, const Arguments& arguments) {
    if (!flags.architecture.empty()) {
        flags.request.shim.architecture = Architecture::parse(flags.architecture).number;
        if (flags.request.shim.architecture < 50)
            throw badInput("The stand-in driver simulates sm_50 and later, not {}.", flags.architecture);
    }
    flags.request.printsToErrors = arguments.json;
    const ProgramResult result = ProgramSession(flags.request).run();
    for (const std::string& note : result.notes)
        fmt::print(stderr, "kpad: {}\n", note);
    print(arguments.json ? Printout{jsonReport(result) + '\n'}
                         : Printout{.errors = programText(result, flags.request)});
    return static_cast<Status>(result.exitCode());
}

} // namespace

void addExecCommand(CommandLine& commandLine) {
    const auto flags = std::make_shared<ExecFlags>();
    ShimSettings& driver = flags->request.shim;
    CLI::App& app = commandLine.addCommand(
        "exec", "Run a Driver API program on the CPU engine.", [flags, &commandLine](const Arguments& arguments) {
            if (!flags->request.command.empty())
                throw badInput("Put -- before the program: kpad exec -- {} ...", flags->request.command.front());
            flags->request.command = commandLine.programWords();
            return exec(*flags, arguments);
        });
    app.positionals_at_end();
    app.add_option("PROGRAM", flags->request.command, "The program and its arguments, after --");
    app.add_option("--device", flags->device, "The program always runs on the CPU engine")
        ->check(CLI::IsMember({"cpu"}));
    app.add_option("--devices", driver.devices, "How many devices it sees")
        ->type_name("N")
        ->check(CLI::Range(1, ShimSettings::kMaxDevices).description(""));
    app.add_option("--arch", flags->architecture, "Their architecture; by default sm_90")->type_name("ARCH");
    app.add_option("--threads", driver.hostThreads, "Host threads for the CPU engine; by default one a core")
        ->type_name("N")
        ->check(CLI::Range(1, 4096).description(""));
    app.add_flag("--check", driver.checks, "Look for races, overruns and other bugs in every launch");
    CLI::Option* capture =
        app.add_option("--capture", driver.captureFolder, "Write launches here, with their data")->type_name("DIR");
    app.add_option("--kernel", driver.kernel, "Capture only kernels whose names contain this")
        ->type_name("TEXT")
        ->needs(capture);
    const auto isCount = CLI::Range(0, 1'000'000'000).description("");
    app.add_option("--skip", driver.skip, "Pass over this many of those launches first")
        ->type_name("N")
        ->check(isCount)
        ->needs(capture);
    app.add_option("--count", driver.count, "Capture at most this many")
        ->type_name("N")
        ->check(isCount)
        ->capture_default_str()
        ->needs(capture);
}

} // namespace kpad::cli
