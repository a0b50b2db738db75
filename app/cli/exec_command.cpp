#include "app/cli/command_line.h"
#include "core/compile/architecture.h"
#include "core/support/text.h"
#include "core/workbench/exec.h"

namespace kpad::cli {
namespace {

struct ExecFlags {
    ExecRequest request;
    std::string device;
    std::string architecture;
};

void printReport(const ExecResult& result, const ExecRequest& request) {
    const DriverReport& report = result.report;
    const auto say = [](const std::string& text) { fmt::print(stderr, "kpad: {}\n", text); };
    if (!result.signalName.empty())
        say(fmt::format("{} was ended by a signal: {}.", request.command.front(), result.signalName));
    for (const auto& [kernel, finding] : report.findings)
        fmt::print(stderr, "{}\n    In the kernel {}.\n", fmt::join(split(finding.text(), '\n'), "\n    "), kernel);
    const bool captures = !request.driver.captureFolder.empty();
    if (result.wentUnseen) {
        say("The program never called cuInit in the stand-in driver, so no launch was seen.");
        return;
    }
    if (request.driver.checks)
        say(!report.findings.empty() ? countOf(report.findings.size(), "finding") + "."
            : report.hasChecked      ? "No findings."
                                     : "No kernel was launched, so nothing was checked.");
    for (const std::string& launchFile : report.captures)
        say("Captured " + launchFile);
    if (captures && report.captures.empty())
        say("No launch was captured.");
    if (report.hasMoreToCapture)
        say(fmt::format("There were more launches than the {} of --count. Choose among them with --kernel and --skip.",
                        request.driver.count));
}

Status exec(ExecFlags flags, const Arguments& arguments) {
    if (!flags.architecture.empty()) {
        flags.request.driver.architecture = Architecture::parse(flags.architecture).number;
        if (flags.request.driver.architecture < 50)
            throw badInput("The stand-in driver simulates sm_50 and later, not {}.", flags.architecture);
    }
    flags.request.keepsStandardOutput = arguments.json;
    const ExecResult result = execute(flags.request);
    if (arguments.json)
        fmt::print("{}\n", result.json());
    else
        printReport(result, flags.request);
    return static_cast<Status>(result.exitCode());
}

} // namespace

void addExecCommand(CommandLine& commandLine) {
    const auto flags = std::make_shared<ExecFlags>();
    DriverSettings& driver = flags->request.driver;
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
        ->check(CLI::Range(1, DriverSettings::kMaxDevices).description(""));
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
