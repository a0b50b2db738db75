#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/toolchain.h"
#include "core/compile/toolkit_places.h"
#include "core/platform/child_process.h"
#include "core/platform/host.h"

#include <optional>

namespace kpad {
namespace {

constexpr const char* kFetcher =
#include "fetch_wheels.inc"
    ;
constexpr const char* kPins =
#include "wheels.inc"
    ;

std::vector<std::string> fetcherCommand(const std::vector<std::string>& parts) {
    if (fetchFolder().empty())
        throw unavailable("There is no folder to fetch into. Set HOME or XDG_DATA_HOME.");
    if (isFetchFolderHidden() && parts != std::vector<std::string>{kCutlassPart})
        throw badInput("Only {} is searched while KERNELPAD_CUDA is set, so a download would not be used. Unset it.",
                       environmentVariable("KERNELPAD_CUDA"));
    const std::string chosen = environmentVariable("KERNELPAD_PYTHON");
    if (chosen.empty() && findProgram("python3").empty())
        throw unavailable("Fetching needs Python 3.9 or later, and there is no python3 on PATH.");
    // -I keeps the files of the current folder from standing in for Python's own modules.
    std::vector<std::string> command{
        chosen.empty() ? "python3" : chosen, "-I", "-c", kFetcher, "channel", kPins, fetchFolder().string()};
    command.insert(command.end(), parts.begin(), parts.end());
    return command;
}

} // namespace

std::string FetchProgress::text() const {
    return fmt::format("{} ({} of {})", step, formatBytes(doneBytes), formatBytes(totalBytes));
}

void fetchParts(const std::vector<std::string>& parts, const std::stop_token& stop,
                const std::function<void(const FetchProgress&)>& onProgress) {
    // Told to stop, the fetcher clears up after itself. If it has to be killed, the next one does that.
    constexpr double kGraceMilliseconds = 5000;
    ChildProcess fetcher(fetcherCommand(parts));
    std::optional<Stopwatch> sinceStop;
    while (!sinceStop || sinceStop->milliseconds() < kGraceMilliseconds) {
        if (stop.stop_requested() && !sinceStop) {
            fetcher.channel().send("stop");
            sinceStop.emplace();
        }
        if (!fetcher.waitForMessage(std::chrono::milliseconds(50)))
            continue;
        const auto message = fetcher.channel().receive();
        if (!message)
            break;
        if (*message == "done")
            return;
        if (const auto fields = split(*message, '\n'); fields.size() == 3)
            onProgress({parseCount(fields[0]).value_or(0), parseCount(fields[1]).value_or(0), std::string(fields[2])});
    }
    if (sinceStop)
        throw stopped();
    const std::string printed(trim(fetcher.takePrinted()));
    throw unavailable("{}", printed.empty() ? fmt::format("The download {}.", fetcher.reap()) : printed);
}

} // namespace kpad
