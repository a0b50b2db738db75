#include "core/workbench/references.h"

#include "core/setup/variables.h"
#include "core/support/child_process.h"
#include "core/support/host.h"
#include "core/support/text.h"
#include "core/workbench/workbench.h"
#include "core/worker/wire.h"

namespace kpad {
namespace {

// Arguments: the file, the function, the folder of inputs, where the answer goes, its order, and then the vars.
constexpr const char* kCaller = R"py(
import sys
sys.path = [folder for folder in sys.path if folder]
import inspect, os, runpy
os.dup2(2, 1)
file, name, inputs, answer, order, *assignments = sys.argv[1:]
sys.dont_write_bytecode = True
try:
    import numpy
except ImportError:
    sys.exit(f"{sys.executable} has no NumPy. Install it, or set KERNELPAD_PYTHON to a Python that has.")
sys.path.append(os.path.dirname(file))
function = runpy.run_path(file).get(name) or sys.exit(f"It has no function {name}.")
known = {key: (int if text.lstrip("-").isdigit() else float)(text) for key, text in (each.split("=") for each in assignments)}
arguments = {}
for key, parameter in inspect.signature(function).parameters.items():
    if os.path.exists(f"{inputs}/{key}.npy"):
        arguments[key] = numpy.load(f"{inputs}/{key}.npy")
    elif key in known:
        arguments[key] = known[key]
    elif parameter.default is parameter.empty:
        sys.exit(f"Its parameter {key} is the name of no buffer and no var.")
result = function(**arguments)
if result is None:
    sys.exit("It returned nothing.")
numpy.save(answer, numpy.asarray(result).ravel(order))
)py";

void callPython(std::vector<std::string> arguments, const fs::path& answer, double timeoutSeconds,
                const std::stop_token& stop) {
    const std::string chosen = environmentVariable("KERNELPAD_PYTHON");
    arguments.insert(arguments.begin(), {chosen.empty() ? "python3" : chosen, "-c", kCaller});
    ChildProcess python(arguments);
    for (const Stopwatch clock; !python.waitForMessage(std::chrono::milliseconds(20));) {
        if (stop.stop_requested())
            throw stopped();
        if (timeoutSeconds > 0 && clock.milliseconds() > 1000 * timeoutSeconds)
            throw badInput("It ran past the time-out of {} s.", timeoutSeconds);
    }
    const std::string printed(trim(python.takePrinted()));
    if (!isFile(answer))
        throw badInput("{}", printed.substr(printed.rfind('\n') + 1));
}

/// A script may import or read any of its neighbours.
FileStamp stampOfFolder(const fs::path& folder) {
    FileStamp sum = 0;
    for (const fs::path& entry : entriesStartingWith(folder, ""))
        sum += stampOf(entry);
    return sum;
}

std::string otherDevice(const std::string& wanted, const DeviceInfo& own) {
    const std::string name = wanted == "gpu" || (wanted == "other" && own.isCpu()) ? "cuda"
                             : wanted == "other"                                   ? "cpu"
                                                                                   : wanted;
    // Opening somebody's file must not reach another machine.
    if (!isLocalDeviceName(name))
        throw badInput("A launch file may name only other, cpu, gpu or cuda:N.");
    return name == kCpuDeviceId ? name : own.idBeside(name);
}

/// The request whose run leaves the wanted values, or for Python the inputs.
Request requestOf(const ExpectSetup& wanted, Request request, const Result& bound) {
    request.project.setup = bound.setup;
    Setup& setup = request.project.setup;
    setup.expectations.clear();
    request.completion = Completion::Refuse;
    request.overrides.clear();
    request.isRecorded = request.options.keepFrames = request.options.findsUnwritten = false;
    request.device = wanted.device.empty() ? bound.device.id : otherDevice(wanted.device, bound.device);
    if (request.device == kCpuDeviceId)
        setup.compile.arch = bound.program->architecture;
    if (!wanted.kernel.empty()) {
        LaunchSetup launch = setup.launches.back();
        launch.kernel = wanted.kernel;
        launch.grid = wanted.grid.empty() ? launch.grid : wanted.grid;
        launch.block = wanted.block.empty() ? launch.block : wanted.block;
        launch.args = wanted.args.items.empty() ? launch.args : wanted.args;
        setup.launches = {launch};
    }
    // A buffer that only the launches which are left out would give a type keeps that type.
    for (BufferSetup& buffer : setup.buffers) {
        const ArrayForm& form = findNamed(bound.plan->buffers, buffer.name)->form;
        if (bound.setup.launches.size() > 1 && buffer.type.empty() && buffer.file.empty() &&
            form.shape.size() == buffer.shape.size())
            buffer.type = traitsOf(form.type).name;
    }
    request.goal = Stage::Bind;
    return request;
}

} // namespace

fs::path pythonFileOf(const std::string& reference, const fs::path& folder) {
    return (folder / reference.substr(0, reference.rfind(':'))).lexically_normal();
}

void References::resolve(PlannedExpectation& expectation, Workbench& workbench, const Request& request,
                         const Result& bound, const std::stop_token& stop) {
    const PlannedBuffer& buffer = bound.plan->buffers[expectation.buffer];
    const ExpectSetup& wanted = *findNamed(bound.setup.expectations, buffer.name);
    try {
        const Request reference = requestOf(wanted, request, bound);
        const bool isPython = !wanted.python.empty();
        const fs::path script = pythonFileOf(wanted.python, request.project.paths.launchFile.parent_path());
        if (isPython && !request.trustsPython && !contains(request.trustedFiles, script))
            throw badInput("It is not run until you trust it, since it can do anything that you can. Read it first; "
                           "then add --trust, or press Trust in the window.");
        Result prepared = isPython ? bound : workbench.process(reference, stop).orThrow();
        if (isPython && !bound.device.remote().empty()) // The inputs are the same anywhere, and Python is here.
            prepared.device = cpuDeviceInfo();
        Plan plan = *prepared.plan;
        plan.expectations.clear();
        std::vector<std::string> arguments{script, wanted.python.substr(wanted.python.rfind(':') + 1), "", "",
                                           buffer.form.columnMajor ? "F" : "C"};
        if (FieldReport unused; isPython) {
            plan = {.buffers = plan.buffers, .steps = {{}}};
            for (const auto& [name, value] : evaluateVariables(bound.setup.vars, 0, unused))
                arguments.push_back(fmt::format(
                    "{}={}", name, value.kind == Number::Kind::Unsigned ? std::to_string(value.bits) : value.text()));
        }
        const std::string recipe =
            worker::encode(worker::Run{prepared.device.id, isPython ? DeviceCode() : prepared.program->code, plan}) +
            fmt::format("{} {} {}", buffer.name, join(arguments, " "),
                        isPython ? stampOfFolder(script.parent_path()) : 0);
        if (!m_folder)
            m_folder.emplace();
        const fs::path file = m_folder->path() / fmt::format("{:x}.npy", stableHash(recipe));
        if (!contains(m_files, file)) {
            const auto outcome = workbench.runPlan(prepared, plan, reference.options, stop);
            if (isPython) {
                const TemporaryFolder inputs;
                for (std::size_t i = 0; i < plan.buffers.size(); ++i)
                    if (plan.buffers[i].symbol.empty())
                        outcome->save(i, inputs.path() / (plan.buffers[i].name + ".npy"), Outcome::kBefore);
                arguments[2] = inputs.path();
                arguments[3] = file;
                callPython(arguments, file, request.options.timeoutSeconds, stop);
            } else {
                outcome->save(expectation.buffer, file);
            }
            m_files.push_back(file);
        }
        if (std::error_code ignored;
            m_files.size() > std::max(kKept, bound.plan->expectations.size()) && m_files.front() != file) {
            fs::remove(m_files.front(), ignored);
            m_files.erase(m_files.begin());
        }
        expectation.source = {.file = file, .wish = {buffer.name, buffer.form.type}};
        if (const ArrayForm form = readArrayForm(DataFile(file), expectation.source.wish);
            form.count() != buffer.form.count())
            throw badInput("It gave {} elements, and {} has {}.", form.count(), buffer.name, buffer.form.count());
    } catch (const DeviceLost&) {
        throw;
    } catch (const Error& error) {
        throw Error(error.status(), fmt::format("expect.{}: {}: {}", buffer.name, wanted.text(), error.what()));
    }
}

} // namespace kpad
