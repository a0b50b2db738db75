#include "app/cli/commands.h"
#include "app/cli/requests.h"
#include "app/cli/text_report.h"
#include "core/export/export.h"
#include "core/support/host.h"
#include "core/support/text.h"
#include "core/workbench/benchmark.h"
#include "core/workbench/sweep.h"

namespace kpad::cli {
namespace {

Request requestFrom(const Arguments& arguments, const std::string& file) {
    return requestFor(arguments, readProject(resolveProject(file)), Stage::Run);
}

Baseline baselineOf(const Arguments& arguments) {
    const std::string& name = arguments.baseline;
    if (name.empty() || lowerCase(name) == "cublas")
        return {name.empty() ? Baseline::Kind::None : Baseline::Kind::Cublas, "cuBLAS"};
    if (!contains(std::array{".cu", ".ptx", ".toml"}, endingOf(name)))
        return {Baseline::Kind::Kernel, name};
    Arguments others = arguments;
    others.kernel.clear();
    return {Baseline::Kind::Project, name, requestFrom(others, name).project};
}

} // namespace

Status bench(const Arguments& arguments) {
    Workbench workbench(makeWorkers());
    const Result result =
        benchmark(workbench, {requestFrom(arguments, arguments.file), arguments.method, baselineOf(arguments)});
    if (arguments.json || !result.benchmark)
        return report(result, arguments);
    printDiagnostics(result);
    printBenchmark(result);
    printFailure(result);
    return result.status;
}

Status sweep(const Arguments& arguments) {
    Request request = requestFrom(arguments, arguments.file);
    if (const fs::path folder = fs::path(arguments.output).parent_path(); !folder.empty() && !isFolder(folder))
        throw badInput("There is no folder {}.", folder.string());
    if (!arguments.sweepVars.empty())
        setSweepVars(request.project.setup, arguments.sweepVars);
    std::ranges::copy(arguments.conditions, std::back_inserter(request.project.setup.sweep.where));
    Workbench workbench(makeWorkers());
    std::set<std::size_t> begun;
    const SweepRequest wanted{request, arguments.method, !arguments.force, arguments.output};
    Sweep done = runSweep(workbench, wanted, {}, [&](const Sweep& soFar) {
        if (!arguments.json && begun.empty())
            fmt::print(stderr, "After Ctrl+C, the same command goes on from there.\n");
        begun.insert(soFar.latest);
        if (!arguments.json)
            fmt::print(stderr, "[{}/{}] {}\n", soFar.resumed + begun.size(), soFar.points.size(),
                       soFar.describe(soFar.points[soFar.latest]));
    });
    try {
        if (!arguments.output.empty() && done.doneCount() != 0)
            done.save(arguments.output);
    } catch (const Error& error) { // The points are still worth printing.
        done.problem = error.what();
        done.problemStatus = error.status();
    }
    arguments.json ? fmt::print("{}\n", done.json()) : printSweep(done);
    return done.status();
}

Status exportProgram(const Arguments& arguments) {
    Request request = requestFrom(arguments, arguments.file);
    const Result result = Workbench(makeWorkers()).process(request);
    if (!result.outcome)
        return report(result, arguments);
    const auto files = exportRun(result, arguments.exportForm == "cu" ? ExportForm::Cuda : ExportForm::Python,
                                 arguments.output, arguments.force);
    if (arguments.json)
        return report(result, arguments, {{"file", files.front().string()}});
    printDiagnostics(result);
    fmt::print("Wrote {}, and {} beside it.\n", files.front().string(), countOf(files.size() - 1, "file"));
    printFailure(result);
    return result.status;
}

} // namespace kpad::cli
