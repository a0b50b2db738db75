#include "app/cli/commands.h"

#include "app/cli/text_report.h"
#include "core/compile/disassembler.h"
#include "core/setup/launch_file.h"
#include "core/support/file_watch.h"
#include "core/support/text.h"
#include "core/workbench/json_report.h"
#include "core/workbench/parameter_bytes.h"

#include <cmath>

namespace kpad::cli {
namespace {

Request requestFor(const Arguments& arguments, Project project, Stage goal) {
    if (std::isnan(arguments.run.timeoutSeconds))
        throw badInput("--timeout needs a number of seconds.");
    CompileSetup& settings = project.setup.compile;
    if (!arguments.architecture.empty())
        settings.arch = arguments.architecture;
    for (const std::string& folder : arguments.includeFolders)
        settings.include.push_back(
            fs::absolute(folder).lexically_proximate(project.paths.launchFile.parent_path()).string());
    for (const std::string& text : arguments.defines) {
        const NamedText define = parseAssignment(text, "1");
        std::erase_if(settings.defines, [&](const NamedText& other) { return other.name == define.name; });
        settings.defines.push_back(define);
    }
    if (!arguments.kernel.empty()) {
        if (project.setup.launches.size() > 1)
            throw badInput("--kernel cannot say which of the launch file's {} launches it means.",
                           project.setup.launches.size());
        project.setup.launches.resize(1);
        project.setup.launches.front().kernel = arguments.kernel;
    }
    const Completion completion = project.hasLaunchFile ? Completion::Refuse : Completion::Guess;
    return {.project = std::move(project),
            .goal = goal,
            .completion = completion,
            .overrides = arguments.overrides,
            .device = arguments.device,
            .options = arguments.run};
}

Result process(const Arguments& arguments, Stage goal) {
    return Workbench(std::make_shared<Workers>())
        .process(requestFor(arguments, readProject(resolveProject(arguments.file)), goal));
}

Status report(const Result& result, const Arguments& arguments, const std::map<std::string, std::string>& extra = {}) {
    if (arguments.json) {
        fmt::print("{}\n", jsonReport(result, extra));
    } else {
        printDiagnostics(result);
        printRun(result);
        printFailure(result);
    }
    std::fflush(stdout);
    return result.status;
}

void saveBuffers(const Result& result, const Arguments& arguments) {
    const std::string& folder = arguments.output;
    if (folder.empty() || !result.outcome)
        return;
    createFolder(folder);
    for (std::size_t i = 0; i < result.outcome->buffers().size(); ++i)
        result.outcome->save(i, fs::path(folder) / (result.outcome->buffers()[i].name + "." + arguments.format));
}

Status reportRun(const Result& result, const Arguments& arguments) {
    saveBuffers(result, arguments);
    if (!arguments.showsParameters || !result.plan)
        return report(result, arguments);
    const std::string listing = parameterListing(*result.plan, *result.program);
    if (!arguments.json)
        fmt::print("{}\n", listing);
    return report(result, arguments, {{"parameter_bytes", listing}});
}

std::string emitted(const Program& program, const std::string& form) {
    if (form == "ptx")
        return program.code.ptx;
    if (program.code.cubin.empty())
        throw badInput(
            "There is no machine code for a .ptx source or for a compute_ architecture. Compile a .cu for an sm_ one.");
    return form == "sass"
               ? disassemble(program)
               : std::string(reinterpret_cast<const char*>(program.code.cubin.data()), program.code.cubin.size());
}

} // namespace

Status compile(const Arguments& arguments) {
    const std::string extension = fs::path(arguments.output).extension().string();
    const std::string form = !arguments.emit.empty() || arguments.output.empty() ? arguments.emit
                             : extension == ".cubin" || extension == ".sass"     ? extension.substr(1)
                                                                                 : "ptx";
    if (form == "cubin" && arguments.output.empty())
        throw badInput("A cubin is binary: name a file for it with -o.");
    const Result result = process(arguments, Stage::Compile);
    if (result.status != Status::Ok)
        return report(result, arguments);

    const std::string listing = form.empty() ? "" : emitted(*result.program, form);
    const bool isPrinted = !form.empty() && arguments.output.empty();
    if (std::error_code absent; fs::equivalent(arguments.output, result.program->code.sourcePath, absent))
        throw badInput("-o names the source itself.");
    if (!arguments.output.empty())
        writeFileAtomically(arguments.output, listing);
    report(result, arguments,
           isPrinted ? std::map<std::string, std::string>{{form, listing}} : std::map<std::string, std::string>());
    if (!arguments.json)
        isPrinted ? fmt::print("{}", listing) : printKernels(*result.program);
    return Status::Ok;
}

Status run(const Arguments& arguments) {
    const Result result = process(arguments, Stage::Run);
    return reportRun(result, arguments);
}

Status init(const Arguments& arguments) {
    const ProjectPaths paths = resolveProject(arguments.file);
    if (isFile(paths.launchFile) && !arguments.force)
        throw badInput("{} exists already. Add --force to replace it.", paths.launchFile.string());
    Project project{.paths = paths, .source = readTextFile(paths.source).text};
    nameSource(project.setup, paths);
    const Result result =
        Workbench(std::make_shared<Workers>()).process(requestFor(arguments, std::move(project), Stage::Bind));
    if (result.status != Status::Ok)
        return report(result, arguments);

    const std::string heading =
        "format = 1  # The settings below were guessed from the kernel's signature. Check them.\n";
    writeFileAtomically(paths.launchFile, updatedLaunchText(heading, result.setup));
    report(result, arguments, {{"file", paths.launchFile.string()}});
    if (!arguments.json)
        fmt::print("Wrote {}\n", paths.launchFile.string());
    return Status::Ok;
}

Status watch(const Arguments& arguments) {
    Workbench workbench(std::make_shared<Workers>());
    const fs::path named = fs::absolute(arguments.file).lexically_normal();
    const InputFile mustExist(named);
    std::vector<fs::path> files{named};
    FileWatch changes;
    std::mutex changesMutex;
    const auto rewatch = [&](const std::vector<fs::path>& more) {
        const std::scoped_lock lock(changesMutex);
        std::ranges::copy_if(more, std::back_inserter(files),
                             [&](const fs::path& path) { return !contains(files, path); });
        changes.watch(files);
    };
    const auto once = [&](const std::stop_token& stop) {
        try {
            const ProjectPaths paths = resolveProject(named);
            rewatch({paths.source, paths.launchFile});
            const Observer observer{.onReadyToRun = [&](const Result& partial) { rewatch(partial.dependencies); }};
            const Result result =
                workbench.process(requestFor(arguments, readProject(paths), Stage::Run), stop, observer);
            rewatch(result.dependencies);
            if (stop.stop_requested())
                return;
            reportRun(result, arguments);
        } catch (const std::exception& error) {
            fail(error, arguments.json);
        }
        if (!arguments.json)
            fmt::print(stderr, "\nWaiting for a change to {}. Ctrl+C ends.\n\n", named.filename().string());
    };
    rewatch({});
    for (;;) {
        const std::jthread job(once); // A save stops it, so a kernel that hangs does not hold up the fix.
        for (bool changed = false; !changed;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            const std::scoped_lock lock(changesMutex);
            changed = !changes.takeChanges().empty();
        }
    }
}

Status devices(const Arguments& arguments) {
    Workers workers;
    const DeviceList list = workers.devices();
    std::optional<worker::Toolchain> toolchain;
    std::string whyNoCompiler;
    try {
        toolchain = workers.toolchain({list.devices.front().driverMajor, list.devices.front().architecture});
    } catch (const Error& error) {
        whyNoCompiler = error.what();
    }
    arguments.json ? fmt::print("{}\n", jsonReport(list, toolchain, whyNoCompiler))
                   : printDevices(list, toolchain, whyNoCompiler);
    return Status::Ok;
}

Status fail(const std::exception& error, bool json) {
    return report({.status = statusOf(error), .message = error.what()}, {.json = json});
}

} // namespace kpad::cli
