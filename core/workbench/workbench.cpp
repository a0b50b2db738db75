#include "core/workbench/workbench.h"

#include "core/compile/architecture.h"
#include "core/compile/header_files.h"
#include "core/compile/kernel_names.h"
#include "core/compile/options.h"
#include "core/ptx/pruning.h"
#include "core/setup/adopt_files.h"
#include "core/setup/binder.h"
#include "core/setup/compile_settings.h"
#include "core/setup/follow_signature.h"
#include "core/setup/launch_file.h"
#include "core/setup/launch_limits.h"
#include "core/setup/variables.h"
#include "core/support/text.h"
#include "core/support/text_file.h"
#include "core/worker/validation.h"

namespace kpad {
namespace {

void throwProblems(const FieldReport& report) {
    if (!report.problems.empty())
        throw Error(Status::BadInput, report.text());
}

void applyOverrides(const Request& request, Result& result) {
    for (const std::string& assignment : request.overrides)
        overrideVariable(result.setup, assignment);
}

/// The GPU's own, or for a GPU that is newer than NVRTC, the newest whose PTX the driver can carry forward.
std::string defaultArchitecture(const DeviceInfo& device, const std::vector<std::string>& supported) {
    if (device.isCpu())
        return std::string(kDefaultArchitecture);
    std::string best = fmt::format("sm_{}", device.architecture);
    for (const std::string& name : supported)
        if (const Architecture each = Architecture::parse(name);
            each.suffix.empty() && each.number <= device.architecture)
            best = name;
    return best;
}

void findPython(const Request& request, Result& result) {
    for (const ExpectSetup& expectation : result.setup.expectations) {
        const fs::path script = pythonFileOf(expectation.python, request.project.paths.launchFile.parent_path());
        if (expectation.python.empty() || !isFile(script))
            continue;
        PythonCode code = readPythonCode(script);
        std::ranges::copy(code.files, std::back_inserter(result.dependencies));
        if (!request.trusts(code))
            result.untrusted.push_back(std::move(code));
    }
}

void bind(const Request& request, Result& result) {
    const Program& program = *result.program;
    const fs::path folder = request.project.paths.launchFile.parent_path();
    std::ranges::move(adoptFiles(result.setup, program, folder, result.guessed), std::back_inserter(result.notes));
    if (request.completion == Completion::Follow)
        std::ranges::move(followSignatures(result.setup, request.previous.get(), program, result.guessed),
                          std::back_inserter(result.notes));
    else if (request.completion == Completion::Guess)
        guessSetup(result.setup, program, result.guessed);
    if (request.completion != Completion::Refuse)
        applyOverrides(request, result);

    const DeviceInfo& device = result.device;
    const Architecture architecture = Architecture::parse(program.architecture);
    const GpuModel limits =
        device.isCpu() ? GpuModel::ofArchitecture(architecture.number, device.limits.memoryBytes) : device.limits;
    Plan plan = bindPlan(result.setup, program, limits, folder, result.fields);
    if (!device.isCpu() && !architecture.runsOn(device.architecture))
        result.fields.problems.push_back(
            {"compile.arch",
             fmt::format("{} is sm_{}, and cannot run code for {}. Choose its own architecture, or the CPU engine.",
                         device.name, device.architecture, program.architecture)});
    throwProblems(result.fields);
    result.plan = std::make_shared<const Plan>(std::move(plan));
}

worker::Link::Options linkOptions(const std::stop_token& stop, const Observer& observer) {
    return {.stop = stop, .onProgress = [&observer](const worker::Progress& progress) {
                if (observer.onProgress)
                    observer.onProgress(progress.share);
            }};
}

Version versionOf(const Result& result) {
    constexpr std::uint64_t kMostHeaderBytes = 1 << 20;
    Version version{result.job->request.source, updatedLaunchText("", result.setup)};
    std::uint64_t total = 0;
    for (const fs::path& path : filesOf(result.program->headers)) {
        total += isFile(path) ? fs::file_size(path) : 0;
        if (isFile(path) && total <= kMostHeaderBytes)
            version.headers[path] = readTextFile(path).text;
    }
    return version;
}

} // namespace

std::vector<Diagnostic> Result::diagnostics() const {
    std::vector<Diagnostic> all = program ? program->diagnostics : std::vector<Diagnostic>();
    if (fault)
        all.push_back(*fault);
    return all;
}

std::vector<fs::path> Result::filesRead() const {
    std::vector<fs::path> files = dependencies;
    files.insert(files.end(), {paths.source, paths.launchFile});
    return files;
}

void Result::requireSafeOutput(const fs::path& file) const {
    kpad::requireSafeOutput(file, filesRead());
    for (const ExpectSetup& wanted : setup.expectations) {
        const auto isAnswered = [&](const PlannedExpectation& each) {
            return plan->buffers[each.buffer].name == wanted.name;
        };
        if (!wanted.python.empty() && wasRun && isFile(file) && std::ranges::none_of(plan->expectations, isAnswered))
            throw badInput("{} is not replaced, because {} did not finish and may read it.", file.string(),
                           wanted.python);
    }
}

const Result& Result::orThrow() const {
    if (isDeviceLost)
        throw DeviceLost(message);
    if (status != Status::Ok)
        throw Error(status, message);
    return *this;
}

std::string Result::headline() const {
    std::vector<std::string> parts;
    if (program && program->compiled)
        parts.push_back("compiled " + program->whenCompiled());
    if (const std::size_t warnings = program ? program->count(Diagnostic::Severity::Warning) : 0; warnings != 0)
        parts.push_back(countOf(warnings, "warning"));
    if (outcome)
        parts.push_back(fmt::format("ran in {} on {}{}", formatDuration(run.timings.kernelMs()), device.title(),
                                    device.isCpu() ? " (not a GPU's time)" : ""));
    if (status != Status::Ok)
        parts.push_back("✗ " + message.substr(0, message.find('\n')));
    else if (!run.verdicts.empty())
        parts.push_back(worstOf(run.verdicts).briefText());
    return join(parts, " · ");
}

DeviceCode codeFor(const Program& program, const DeviceInfo& device) {
    DeviceCode code = program.code;
    if (device.isCpu())
        code.cubin.clear();
    std::set<std::string_view> shown;
    for (const ModuleVariable& variable : program.variables)
        shown.insert(variable.symbol);
    if (!program.compiler.empty())
        code.ptx = ptx::withoutUnusedVariables(code.ptx, shown);
    return code;
}

std::string describeLaunch(const PlannedLaunch& launch) {
    const LaunchShape& shape = launch.shape;
    return fmt::format("{} <<<{}, {}{}>>>", launch.kernel, formatDimensions(shape.grid), formatDimensions(shape.block),
                       shape.sharedBytes != 0 ? fmt::format(", {}", shape.sharedBytes) : "");
}

std::shared_ptr<const Plan> tentativePlan(const Request& request, Result compiled) try {
    compiled.device = cpuDeviceInfo();
    bind(request, compiled);
    return compiled.plan;
} catch (const Error&) {
    return nullptr;
}

std::unique_ptr<Workbench> Workbench::sibling() const {
    auto other = std::make_unique<Workbench>(m_workers);
    other->m_programs = m_programs;
    return other;
}

Result Workbench::process(const Request& request, const std::stop_token& stop, const Observer& observer) {
    const std::scoped_lock lock(m_mutex);
    return attempt(request, stop, [&](Result& result) {
        const std::vector<Problem>& unknownKeys = request.project.unknownKeys;
        try {
            compile(request, stop, result); // The window shows the code whatever else is wrong.
        } catch (const Error&) {
            if (unknownKeys.empty()) // Otherwise one of them may be the cause.
                throw;
        }
        result.fields.problems.insert(result.fields.problems.begin(), unknownKeys.begin(), unknownKeys.end());
        throwProblems(result.fields);
        findPython(request, result);
        if (request.goal >= Stage::Bind)
            bind(request, result);
        if (request.goal >= Stage::Run)
            run(request, stop, observer, result);
    });
}

Result Workbench::compileAhead(const Request& request, const std::stop_token& stop) {
    if (m_workers->needsConnection(request.device)) { // Typing must not try a refused login again and again.
        Request here = request;
        here.device = kCpuDeviceId;
        return compileAhead(here, stop);
    }
    return attempt(request, stop, [&](Result& result) {
        compile(request, stop, result, true);
        if (!result.compiledAnew || result.program->isFromCache)
            m_workers->warmUp(result.job->request, result.job->needs, stop);
    });
}

void Workbench::compileWith(Workers& compiler, const Request& request, const std::stop_token& stop) {
    attempt(request, stop, [&](Result& result) { compile(request, stop, result, false, &compiler); });
}

std::pair<worker::RunReport, std::shared_ptr<const Outcome>>
Workbench::execute(const DeviceInfo& device, const Program& program, const std::shared_ptr<const Plan>& plan,
                   const worker::RunOptions& options, const worker::Link::Options& link) {
    worker::Run run{device.localId(), codeFor(program, device), *plan, options};
    const auto supervisor = m_workers->supervisorFor(device, {&run, 1}, link.stop);
    const worker::RunReport report = supervisor->call(run, link);
    return {report, report.failure ? nullptr : std::make_shared<const Outcome>(supervisor, plan, report)};
}

std::shared_ptr<const Outcome> Workbench::runPlan(const Result& bound, const Plan& plan,
                                                  const worker::RunOptions& options, const std::stop_token& stop) {
    const auto [report, outcome] =
        execute(bound.device, *bound.program, std::make_shared<const Plan>(plan), options, {.stop = stop});
    if (report.failure)
        throw Error(report.failure->status, report.failure->message);
    return outcome;
}

std::vector<measure::Samples> Workbench::sample(const std::vector<const Result*>& sides, const measure::Method& method,
                                                const worker::RunOptions& options, const std::stop_token& stop,
                                                const Observer& observer) {
    worker::Measure request{.method = method};
    for (const Result* side : sides)
        request.sides.push_back({side->device.localId(), codeFor(*side->program, side->device), *side->plan, options});
    const auto supervisor = m_workers->supervisorFor(sides.front()->device, request.sides, stop);
    auto samples = supervisor->call(request, linkOptions(stop, observer));
    worker::validateSamples(samples, request);
    return samples;
}

void Workbench::record(const Result& result, double milliseconds, std::size_t samples) try {
    std::vector<std::string> launches;
    std::vector<std::string> resources;
    std::vector<std::string> vars;
    for (const PlannedLaunch& launch : result.plan->launches) {
        launches.push_back(describeLaunch(launch));
        resources.push_back(findKernel(*result.program, launch.symbol).resourceText());
    }
    for (const NamedText& var : result.setup.vars)
        vars.push_back(fmt::format("{} = {}", var.name, result.fields.values.at("vars." + var.name)));
    m_history.add({0, std::chrono::system_clock::now(), result.device.name, join(launches, ", "), join(vars, ", "),
                   join(resources, "; "), milliseconds, samples,
                   result.run.verdicts.empty() ? std::nullopt : std::optional(result.outcome->failures().empty())},
                  versionOf(result));
} catch (const std::exception&) {
    return; // A header that has just gone must not cost the run its result.
}

std::shared_ptr<const Program> Workbench::compileVariant(CompileJob job, const std::string& architecture,
                                                         const std::string& options, const std::stop_token& stop) {
    CompileRequest& request = job.request;
    if (request.isPtx())
        throw badInput("A .ptx source is compiled already, so it takes no other architecture or options.");
    if (!architecture.empty()) {
        request.architecture = architecture;
        job.needs = {0, Architecture::parse(architecture).number};
    }
    mergeOptions(request.options, allowedOptions(splitWords(options), fs::path(request.path).parent_path()));
    auto program = m_programs->get(*m_workers, job, stop).program;
    if (!program->compiled)
        throw Error(Status::CompileError, program->failure());
    return program;
}

Result Workbench::attempt(const Request& request, const std::stop_token& stop,
                          const std::function<void(Result&)>& steps) {
    Result result{.paths = request.project.paths,
                  .dependencies = dataFilesOf(request.project.setup, request.project.paths.launchFile.parent_path()),
                  .setup = request.project.setup,
                  .guessed = request.guessed};
    try {
        if (stop.stop_requested())
            throw stopped();
        result.device = m_workers->device(request.device, stop);
        if (request.completion == Completion::Refuse)
            applyOverrides(request, result);
        steps(result);
    } catch (const std::exception& error) {
        result.status = statusOf(error);
        result.message = error.what();
        result.isDeviceLost = dynamic_cast<const DeviceLost*>(&error) != nullptr;
    }
    return result;
}

void Workbench::compile(const Request& request, const std::stop_token& stop, Result& result, bool isAhead,
                        Workers* compiler) {
    const Project& project = request.project;
    // A mistake in a var that no define uses must not keep the source from compiling; binding reports it.
    FieldReport vars;
    const Variables variables = evaluateVariables(result.setup.vars, 0, vars);
    CompileRequest job =
        compileSettings(result.setup, variables, project.paths.launchFile.parent_path(), result.fields);
    const auto usesFaultyVar = [&](const LaunchSetup& launch) {
        return std::ranges::any_of(namesIn(TemplateName(launch.kernel).arguments), [&](const std::string& name) {
            return findNamed(result.setup.vars, name) && !variables.contains(name);
        });
    };
    if (!result.setup.compile.defines.empty() || std::ranges::any_of(result.setup.launches, usesFaultyVar) ||
        !result.fields.problems.empty())
        std::ranges::copy(vars.problems, std::back_inserter(result.fields.problems));
    throwProblems(result.fields);
    job.path = project.paths.source.string();
    job.source = project.source;
    job.boundary = boundaryAround(project.paths.source);
    if (job.boundary.empty()) // An old version's source is in a scratch folder.
        job.boundary = boundaryAround(project.paths.launchFile);

    const ToolkitNeeds needs{request.goal == Stage::Compile ? 0 : result.device.driverMajor,
                             job.architecture.empty() ? result.device.architecture
                                                      : Architecture::parse(job.architecture).number};
    if (!job.isPtx())
        result.architectures = m_workers->toolchain(needs).architectures;
    if (job.architecture.empty())
        job.architecture = defaultArchitecture(result.device, result.architectures);

    result.job = std::make_shared<const CompileJob>(CompileJob{std::move(job), needs});
    const RecentPrograms::Found found = m_programs->get(compiler ? *compiler : *m_workers, *result.job, stop, isAhead);
    result.program = found.program;
    result.compiledAnew = found.isNew;
    std::ranges::move(placesOf(result.program->headers), std::back_inserter(result.dependencies));
    if (result.program->compiled)
        return;
    const std::string failure = result.program->failure();
    for (std::size_t i = 0; i < result.setup.launches.size(); ++i)
        if (const std::string& name = result.setup.launches[i].kernel;
            name.ends_with('>') && failure.find("kernel name " + TemplateName(name).stem) != std::string::npos)
            result.fields.problems.push_back({fmt::format("launch.{}.kernel", i), failure});
    throw Error(result.program->crossesBoundary ? Status::BadInput : Status::CompileError, failure);
}

/// A GPU says only that some thread faulted. The engine checks every access, so it can say which, and where.
void Workbench::replayFault(const Request& request, const std::stop_token& stop, Result& result) {
    constexpr double kMostSeconds = 10;
    auto& failure = result.run.failure;
    if (!failure || !failure->fault || failure->hasLine() || failure->fault->kind == engine::Fault::Kind::TimedOut ||
        result.device.isCpu() || stop.stop_requested())
        return;
    const DeviceInfo engine = m_workers->device(result.device.idBeside(kCpuDeviceId), stop);
    Plan plan = *result.plan;
    plan.expectations.clear();
    const auto replay = execute(engine, *result.program, std::make_shared<const Plan>(std::move(plan)),
                                {kMostSeconds, request.options.hostThreads}, {.stop = stop})
                            .first;
    if (replay.failure && replay.failure->status == Status::Fault && replay.failure->hasLine()) {
        result.notes.push_back(summarize(*failure->fault) +
                               " The line and the thread come from a replay on the CPU engine.");
        failure = replay.failure;
    } else {
        result.notes.push_back(fmt::format(
            "A replay on the CPU engine found no fault{}.",
            replay.failure ? ": " + replay.failure->message.substr(0, replay.failure->message.find_first_of(".\n"))
                           : ""));
    }
}

void Workbench::run(const Request& request, const std::stop_token& stop, const Observer& observer, Result& result) {
    if (stop.stop_requested())
        throw stopped();
    if (observer.onReadyToRun)
        observer.onReadyToRun(result);
    // A reference that cannot be had is reported after the run, whose outputs are still worth seeing.
    std::optional<Error> referenceFailure;
    Plan plan = *result.plan;
    for (PlannedExpectation& expectation : plan.expectations) {
        try {
            if (expectation.needsReference)
                m_references.resolve(expectation, *this, request, result, stop);
        } catch (const DeviceLost&) {
            throw;
        } catch (const Error& error) {
            referenceFailure = error;
        }
    }
    std::erase_if(plan.expectations, std::mem_fn(&PlannedExpectation::needsReference));
    result.plan = std::make_shared<const Plan>(std::move(plan));
    std::tie(result.run, result.outcome) =
        execute(result.device, *result.program, result.plan, request.options, linkOptions(stop, observer));
    result.wasRun = true;
    replayFault(request, stop, result);
    if (const auto& failure = result.run.failure) {
        if (failure->status == Status::Fault && !stop.stop_requested() &&
            std::ranges::any_of(result.guessed, [](const std::string& field) { return field.ends_with(".shape"); }))
            result.notes.emplace_back(
                "The buffers' sizes are guesses, so the kernel may be right and a buffer too small.");
        if (!failure->hasLine())
            throw Error(failure->status, failure->message);
        const SourceLine& place = failure->fault->place;
        result.fault = Diagnostic{.file = place.file, .line = place.line, .message = failure->message};
        throw Error(failure->status, place.text() + ": " + failure->message);
    }

    result.message = join(result.outcome->failures(), "\n");
    result.status = result.message.empty() ? Status::Ok : Status::Failed;
    if (request.isRecorded)
        record(result, result.run.timings.kernelMs(), 1);
    if (referenceFailure)
        throw Error(*referenceFailure);
}

} // namespace kpad
