#include "core/session/program_session.h"

#include "core/config/launch_file.h"
#include "core/platform/host.h"
#include "core/platform/user_program.h"

#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

namespace kpad {
namespace {

fs::path shimFolder() {
    const fs::path folder = executablePath().parent_path().parent_path() / "lib/kernelpad/driver";
    if (!isFile(folder / "libcuda.so.1"))
        throw unavailable("The stand-in driver is missing from {}.", folder.string());
    if (folder.string().find_first_of(":;") != std::string::npos)
        throw unavailable("{} cannot go on a library path, as its name has a colon or a semicolon.", folder.string());
    return folder;
}

std::vector<std::string> textsOf(const Dim3& size) {
    std::vector<std::string> texts;
    for (std::size_t axis = 0; axis < (size[2] != 1 ? 3U : size[1] != 1 ? 2U : 1U); ++axis)
        texts.push_back(std::to_string(size[axis]));
    return texts;
}

Config configOf(const trace::Capture& capture) {
    Config config{.source = fs::path(capture.ptxFile).filename()};
    for (const trace::Capture::Buffer& buffer : capture.buffers) {
        config.buffers.push_back({.name = buffer.name, .type = buffer.type, .file = buffer.inputFile});
        if (!buffer.variable.empty())
            config.symbols.put(buffer.variable, Value::string(buffer.name));
        if (!buffer.outputFile.empty())
            config.expectations.push_back({.name = buffer.name, .file = buffer.outputFile});
    }
    const LaunchShape& shape = capture.launch.shape;
    LaunchConfig& launch = config.launches.emplace_back(
        LaunchConfig{.kernel = capture.launch.kernel,
                     .grid = textsOf(shape.grid),
                     .block = textsOf(shape.block),
                     .shared = shape.sharedBytes == 0 ? "" : std::to_string(shape.sharedBytes),
                     .cooperative = shape.cooperative ? "true" : ""});
    for (const auto& [name, isArray, words] : capture.arguments) {
        std::vector<Value> items;
        for (const auto& [text, isPointer] : words)
            items.push_back(isPointer ? Value::string(text) : Value::expression(text));
        launch.args.put(name, isArray ? Value::array(std::move(items)) : items.at(0));
    }
    return config;
}

/// Adds each kind of event to a result.
struct Summation {
    ProgramResult& result;

    void operator()(const trace::Start& /*start*/) const { result.usedShim = true; }
    void operator()(const trace::Launch& /*launch*/) const { result.hasLaunched = true; }
    void operator()(const trace::CaptureLimit& /*limit*/) const { result.hasMoreToCapture = true; }

    void operator()(const trace::KernelFinding& found) const {
        const auto keyOf = [](const trace::KernelFinding& each) {
            const engine::Fault& fault = each.finding.fault;
            return std::tuple(each.kernel, fault.defect(), fault.place, fault.otherPlace);
        };
        if (const auto known = std::ranges::find(result.findings, keyOf(found), keyOf); known != result.findings.end())
            known->finding.count += found.finding.count;
        else if (result.findings.size() < analysis::kMaxFindings)
            result.findings.push_back(found);
    }

    void operator()(const trace::Capture& capture) const try {
        const fs::path file = launchFileFor(capture.ptxFile);
        saveLaunchFile(file, configOf(capture));
        if (!contains(result.captures, file))
            result.captures.push_back(file);
    } catch (const Error& error) {
        result.notes.push_back(fmt::format("Could not capture {}: {}", capture.launch.kernel, error.what()));
    }
};

} // namespace

ProgramSession::ProgramSession(ProgramRequest request) : m_request(std::move(request)) {
    if (m_request.command.empty())
        throw badInput("Name the program to run: kpad exec -- PROGRAM ...");
    if (std::string& folder = m_request.shim.captureFolder; !folder.empty()) {
        folder = fs::absolute(folder).lexically_normal();
        createFolder(folder);
        if (access(folder.c_str(), W_OK) != 0)
            throw systemError(Status::BadInput, "write to " + folder);
    }
}

ProgramResult ProgramSession::run(const std::stop_token& stop,
                                  const std::function<void(const trace::Event&)>& onEvent) {
    const TemporaryFolder scratch;
    ShimSettings& settings = m_request.shim;
    settings.traceFile = fs::absolute(scratch.path() / "trace");
    writeFileAtomically(settings.traceFile, "");
    trace::EventReader reader(settings.traceFile);
    ProgramResult result;
    const auto takeEvents = [&] {
        while (const auto event = reader.next()) {
            std::visit(Summation{result}, *event);
            if (onEvent)
                onEvent(*event);
        }
    };
    const std::string libraries = environmentVariable("LD_LIBRARY_PATH");
    const UserProgram program{m_request.command,
                              {{"LD_LIBRARY_PATH", shimFolder().string() + (libraries.empty() ? "" : ":" + libraries)},
                               {ShimSettings::kVariable, settings.text()}},
                              m_request.printsToErrors};
    const int status = program.run(stop, takeEvents);
    takeEvents();
    result.programExitCode = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    result.signalName = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "";
    result.wasStopped = stop.stop_requested() && WIFSIGNALED(status);
    result.wentUnseen = !result.usedShim && (settings.checks || !settings.captureFolder.empty());
    return result;
}

} // namespace kpad
