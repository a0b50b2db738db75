#include "app/cli/text_report.h"

#include "core/support/text.h"
#include "core/workbench/benchmark.h"

namespace kpad::cli {
namespace {

void printBuffer(const Outcome& outcome, std::size_t index) {
    const PlannedBuffer& buffer = outcome.buffers()[index];
    const Verdict* verdict = outcome.verdictOf(index);
    fmt::print("\n{}  {}{}\n", buffer.name, buffer.text(), verdict ? "  " + verdict->briefText() : "");
    const auto printValues = [&](const std::string& label, const ArrayForm& form, std::optional<std::size_t> field) {
        const BufferDigest digest = digestOf(outcome, index, field);
        fmt::print("  {}{}{}\n  {}{}\n", label, join(digest.firstValues, "  "),
                   form.count() > kReportedValues ? "  ..." : "", std::string(label.size(), ' '),
                   digest.summary.text(form.type));
    };
    for (const Mismatch& each : verdict ? std::span(verdict->worst) : std::span<const Mismatch>())
        fmt::print("  ✗ {}{} = {}, expected {}\n", buffer.name, formatShape(buffer.form.coordinates(each.index)),
                   each.got, each.want);
    if (outcome.unwrittenIn(index) != 0)
        fmt::print("  {} never written\n", countOf(outcome.unwrittenIn(index), "element"));
    const auto& fields = buffer.records.fields;
    if (buffer.form.count() != 0 && fields.empty())
        printValues("", buffer.form, {});
    for (std::size_t i = 0; buffer.form.count() != 0 && i < std::min(fields.size(), kReportedFields); ++i)
        printValues(fmt::format(".{}  ", fields[i].name), buffer.records.formOfField(buffer.form, i), i);
}

void printFigures(std::string_view title, const inspect::Figures& figures) {
    std::vector<std::string> parts;
    for (const inspect::Figure& figure : figures)
        if (!figure.isBlank())
            parts.push_back(fmt::format("{} {}{}", figure.name, figure.valueText(),
                                        figure.change == 0 ? "" : " (" + figure.changeText() + ")"));
    if (!parts.empty())
        fmt::print("  {}: {}\n", title, join(parts, ", "));
}

} // namespace

void printGuesses(const Result& result) {
    if (!result.wasRun || result.guessed.empty())
        return;
    std::vector<std::string> settings;
    for (const NamedText& var : result.setup.vars)
        settings.push_back(fmt::format("{} = {}", var.name, var.text));
    for (const Value& argument : result.setup.launches.front().args.items)
        if (argument.text != argument.name)
            settings.push_back(
                fmt::format("{} = {}", argument.name, argument.isScalar() ? argument.text : argument.toml()));
    fmt::print("There is no launch file, so the settings are guesses{}{}. kpad init writes them to one.\n",
               settings.empty() ? "" : ": ", join(settings, ", "));
}

void printDiagnostics(const Result& result) {
    for (const std::string& note : result.notes)
        fmt::print(stderr, "note: {}\n", note);
    if (!result.program)
        return;
    for (const Diagnostic& diagnostic : result.program->diagnostics) {
        // An editor can follow a path that is relative to where kpad runs.
        const fs::path folder = fs::path(diagnostic.file).parent_path();
        const std::string relative = folder.lexically_proximate(fs::current_path()).string();
        fmt::print(stderr, "{}{}\n",
                   folder.empty() || relative == "." ? ""
                                                     : (relative.starts_with("..") ? folder.string() : relative) + "/",
                   diagnostic.text());
    }
}

void printFailure(const Result& result) {
    std::fflush(stdout);
    if (result.status == Status::CompileError && result.program && !result.program->compiled)
        fmt::print(stderr, "kpad: the source did not compile: {}.\n",
                   countOf(result.program->count(Diagnostic::Severity::Error), "error"));
    else if (result.status != Status::Ok)
        fmt::print(stderr, "kpad: {}\n", result.message);
}

void printInspection(const Program& program, const InspectionReport& report) {
    fmt::print("Compiled for {} {}{}: {}\n", program.architecture, program.whenCompiled(),
               program.compiler.empty() ? "" : " with " + program.compiler, countOf(program.kernels.size(), "kernel"));
    for (const KernelReport& entry : report.kernels) {
        const Kernel& kernel = *entry.kernel;
        std::vector<std::string> parameters;
        parameters.reserve(kernel.parameters.size());
        for (const Field& parameter : kernel.parameters)
            parameters.push_back(fmt::format("{} {}", parameter.typeName, parameter.name));
        fmt::print("\n{}({})\n", kernel.name, join(parameters, ", "));
        printFigures("uses", entry.figures.resources);
        printFigures("PTX", entry.figures.ptxMix);
        printFigures("SASS", entry.figures.sassMix);
        if (entry.occupancy)
            fmt::print("  occupancy with {} on {} is {}\n", countOf(entry.occupancy->blockThreads, "thread"),
                       entry.occupancyOwner, entry.occupancy->text());
    }
    for (const inspect::Hint& hint : report.hints)
        fmt::print("\n{}:{}: hint: {}\n", fs::path(hint.place.file).filename().string(), hint.place.line, hint.message);
    if (program.kernels.empty() && !program.templates.empty())
        fmt::print("Name an instance with --kernel '{}<...>'.\n", program.templates.front().name);
}

void printRun(const Result& result) {
    if (!result.wasRun)
        return;
    printGuesses(result);
    const std::string& printed = result.run.printed;
    fmt::print("{}{}", printed, printed.empty() || printed.ends_with('\n') ? "" : "\n");
    if (!result.outcome)
        return;
    const Timings& timings = result.run.timings;
    const std::uint64_t steps = result.plan->stepCount;
    for (std::size_t i = 0; i < timings.launchMs.size(); ++i)
        fmt::print("{}  {}{}\n", describeLaunch(result.plan->launches[i]), formatDuration(timings.launchMs[i]),
                   steps > 1 ? fmt::format(" in {} steps", steps) : "");
    fmt::print("on {}{}; compiled {}, upload {}, download {}\n", result.device.title(),
               result.device.isCpu() ? ", whose time is not a GPU's" : "", result.program->whenCompiled(),
               formatDuration(timings.uploadMs), formatDuration(timings.downloadMs));
    for (std::size_t i = 0; i < result.outcome->buffers().size(); ++i)
        printBuffer(*result.outcome, i);
}

void printBenchmark(const Result& result) {
    const Benchmark& benchmark = *result.benchmark;
    for (std::size_t i = 0; i < benchmark.samples.launchMs.size(); ++i)
        fmt::print("{}  {}\n", describeLaunch(result.plan->launches[i]), formatDuration(benchmark.samples.launchMs[i]));
    fmt::print("on {}; upload {}, download {}{}\n\n", result.device.name, formatDuration(result.run.timings.uploadMs),
               formatDuration(result.run.timings.downloadMs),
               result.run.verdicts.empty() ? "" : "; " + worstOf(result.run.verdicts).briefText());
    for (const auto& [title, text] : benchmark.facts())
        fmt::print("{:15}{}\n", title, text);
    const measure::Centre& time = benchmark.time;
    const double top = std::min(time.most, time.median + 5 * time.spread);
    std::array<std::size_t, 32> counts{};
    for (const double sample : benchmark.samples.milliseconds)
        ++counts.at(
            std::min(static_cast<std::size_t>((sample - time.least) / std::max(top - time.least, 1e-6) * counts.size()),
                     counts.size() - 1));
    std::string bars;
    for (const std::size_t count : counts)
        bars +=
            std::array{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}.at(ceilDiv(8 * count, std::ranges::max(counts)));
    fmt::print("{:15}{} {} {} or more\n", "histogram", formatDuration(time.least), bars, formatDuration(top));
}

void printSweep(const Sweep& sweep) {
    const std::size_t devices = sweep.devicesUsed().size();
    for (const SweepPoint* point : sweep.ranking())
        fmt::print("{:>10}  {}  {}{}\n", point->milliseconds > 0 ? formatDuration(point->milliseconds) : "",
                   sweep.describe(*point), point->verdict(), devices > 1 ? "  on " + point->device : "");
    fmt::print("\n{} on {}{}{}.\n", countOf(sweep.doneCount(), "point"),
               devices > 1 ? fmt::format("{} × {}", devices, sweep.device.model()) : sweep.device.name,
               sweep.device.isCpu() ? ", whose times are not a GPU's" : "",
               sweep.resumed == 0 ? "" : fmt::format("; {} from a sweep that was stopped", sweep.resumed));
    std::fflush(stdout);
    for (const std::string& note : sweep.notes)
        fmt::print(stderr, "note: {}\n", note);
    if (!sweep.problem.empty())
        fmt::print(stderr, "kpad: {}\n{}", sweep.problem,
                   sweep.doneCount() < sweep.points.size() ? "The same command goes on from there.\n" : "");
}

void printDevices(const DeviceSurvey& survey) {
    const auto printList = [](const DeviceList& list, std::size_t width) {
        for (const DeviceInfo& device : list.devices)
            fmt::print("{:{}}{}, {}, room for {} of buffers\n", device.id, width, device.name,
                       device.isCpu() ? "any architecture" : fmt::format("sm_{}", device.architecture),
                       formatBytes(device.limits.memoryBytes));
    };
    printList(survey.local, 8);
    for (const auto& [remote, list, problem] : survey.remotes) {
        fmt::print("\n{}: {}\n", remote.name, remote.text());
        printList(list, remote.name.size() + 9);
        if (!problem.empty() || !list.whyNoGpu.empty())
            fmt::print("{}\n", problem.empty() ? list.whyNoGpu : "✗ " + problem);
    }
    for (const std::string& note : survey.notes)
        fmt::print("\n{}\n", note);
    if (const auto& toolchain = survey.toolchain)
        fmt::print("\n{} ({})\n  {}\n", toolchain->compiler, toolchain->library, join(toolchain->architectures, " "));
    std::fflush(stdout);
    if (survey.status != Status::Ok)
        fmt::print(stderr, "kpad: {}\n", survey.message);
}

} // namespace kpad::cli
