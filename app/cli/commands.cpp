#include "app/cli/commands.h"

#include "app/cli/requests.h"
#include "core/base/text.h"
#include "core/config/launch_file.h"
#include "core/platform/file_watch.h"
#include "core/report/json_report.h"
#include "core/report/parameter_bytes.h"
#include "core/report/text_report.h"

#include <cmath>

namespace kpad::cli {
namespace {

void noteClamping(Result& result, std::size_t index) {
    constexpr double kHalfLevel = 0.5 / UINT8_MAX;
    const PlannedBuffer& buffer = result.outcome()->buffers()[index];
    if (const Summary summary = result.outcome()->summary(index);
        isFloating(buffer.form.type) && (summary.min < -kHalfLevel || summary.max > 1 + kHalfLevel))
        result.notes.push_back(fmt::format("{} runs from {:.3g} to {:.3g}, and a picture from 0 to 1, so it was "
                                           "clamped. --stretch shows the whole range.",
                                           buffer.name, summary.min, summary.max));
}

/// A buffer that cannot be saved fails the command, and the others are saved all the same.
void saveBuffers(Result& result, const Arguments& arguments) {
    const auto attempt = [&](const auto& work) {
        try {
            work();
            return true;
        } catch (const Error& error) {
            result.status = error.status();
            result.message += (result.message.empty() ? "" : "\n") + std::string(error.what());
            return false;
        }
    };
    const fs::path folder = arguments.output;
    if (folder.empty() || !result.outcome() || !attempt([&] { createFolder(folder); }))
        return;
    for (std::size_t i = 0; i < result.outcome()->buffers().size(); ++i) {
        attempt([&] {
            const fs::path file = folder / (result.outcome()->buffers()[i].name + "." + arguments.format);
            result.requireSafeOutput(file);
            result.outcome()->save(i, file, Outcome::kAfter, arguments.stretches);
            if (arguments.savesPictures() && !arguments.stretches)
                noteClamping(result, i);
        });
    }
}

Status reportRun(Result result, const Arguments& arguments) {
    saveBuffers(result, arguments);
    if (!arguments.showsParameters || !result.plan())
        return report(result, arguments);
    const std::string listing = parameterListing(*result.plan(), *result.program());
    if (!arguments.json)
        fmt::print("{}\n", listing);
    return report(result, arguments, {{{"parameter_bytes", listing}}});
}

} // namespace

Status run(const Arguments& arguments) {
    const Request request = requestFor(arguments, readProject(resolveProject(arguments.file)), Stage::Run);
    return reportRun(KernelSession(makeWorkers()).process(request), arguments);
}

Status init(const Arguments& arguments) {
    const ProjectPaths paths = resolveProject(arguments.file);
    if (isFile(paths.launchFile) && !arguments.force)
        throw badInput("{} exists already. Add --force to replace it.", paths.launchFile.string());
    Project project{.paths = paths, .source = readTextFile(paths.source).text};
    nameSource(project.config, paths);
    const Result result = KernelSession(makeWorkers()).process(requestFor(arguments, std::move(project), Stage::Bind));
    // An argument that cannot be guessed, such as a texture's mode, is for the user to give in the file.
    const auto isInArguments = [](const Problem& problem) { return problem.field.find(".args.") != std::string::npos; };
    const auto& problems = result.inputs.fields.problems;
    if (result.status != Status::Ok && (problems.empty() || !std::ranges::all_of(problems, isInArguments)))
        return report(result, arguments);

    const std::string heading =
        "format = 1  # The settings below were guessed from the kernel's signature. Check them.\n";
    writeFileAtomically(paths.launchFile, updatedLaunchText(heading, result.inputs.config));
    report(result, arguments, {{{"file", paths.launchFile.string()}}});
    if (!arguments.json)
        fmt::print("Wrote {}\n", paths.launchFile.string());
    return result.status;
}

Status watch(const Arguments& arguments) {
    KernelSession session(makeWorkers());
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
    std::jthread warmUp;
    const auto once = [&](const std::stop_token& stop) {
        std::optional<Request> request;
        try {
            const ProjectPaths paths = resolveProject(named);
            rewatch({paths.source, paths.launchFile});
            const RunCallbacks observer{
                .onReadyToRun = [&](const Result& partial) { rewatch(partial.inputs.dependencies); }};
            request = requestFor(arguments, readProject(paths), Stage::Run);
            const Result result = session.process(*request, stop, observer);
            rewatch(result.inputs.dependencies);
            if (stop.stop_requested())
                return;
            reportRun(result, arguments);
        } catch (const std::exception& error) {
            fail(error, arguments.json);
        }
        if (!arguments.json)
            fmt::print(stderr, "\nWaiting for a change to {}. Ctrl+C ends.\n\n", named.filename().string());
        if (request)
            warmUp =
                std::jthread([&session, request](const std::stop_token& own) { session.compileAhead(*request, own); });
    };
    rewatch({});
    while (std::ferror(stdout) == 0) {
        const std::jthread job(once); // A save stops it, so a kernel that hangs does not hold up the fix.
        for (bool changed = false; !changed && std::ferror(stdout) == 0;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            const std::scoped_lock lock(changesMutex);
            changed = !changes.takeChanges().empty();
        }
    }
    return Status::Unavailable;
}

Status fail(const std::exception& error, bool json) {
    if (std::ferror(stdout) != 0) // There is nowhere to report it, and main says so.
        return Status::Unavailable;
    return report({.status = statusOf(error), .message = error.what()}, {.json = json});
}

} // namespace kpad::cli
