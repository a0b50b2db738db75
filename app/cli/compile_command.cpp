#include "app/cli/commands.h"

#include "app/cli/requests.h"
#include "core/compile/disassembler.h"
#include "core/program/kernel_names.h"
#include "core/report/json_report.h"
#include "core/report/text_report.h"

namespace kpad::cli {
namespace {

constexpr std::size_t kDiffContext = 3;

inspect::Language languageOf(const std::string& form) {
    return form == "sass" ? inspect::Language::Sass : inspect::Language::Ptx;
}

std::string emitted(const Program& program, const std::string& form) {
    if (form != "cubin")
        return form == "ptx" ? program.code.ptx : disassemble(program);
    if (program.code.cubin.empty())
        throw badInput(
            "There is no cubin for a .ptx source or for a compute_ architecture. Compile a .cu for an sm_ one.");
    return {reinterpret_cast<const char*>(program.code.cubin.data()), program.code.cubin.size()};
}

/// The flags about the source are for both files; each has its own launch file.
std::shared_ptr<const Program> compileOther(const Arguments& arguments, const Result& first, KernelSession& session) {
    const Comparison& wanted = arguments.comparison;
    Result other = first;
    if (!wanted.file.empty())
        other = session.process(requestFor(arguments, readProject(resolveProject(wanted.file)), Stage::Compile));
    if (other.status != Status::Ok)
        throw Error(other.status, other.message);
    requireSafeOutput(arguments.output, other.inputs.filesRead());
    return wanted.architecture.empty() && wanted.options.empty()
               ? other.program()
               : session.compileVariant(*other.compiled.value().job, wanted.architecture, wanted.options);
}

} // namespace

Status compile(const Arguments& arguments) {
    const std::string extension = endingOf(arguments.output);
    const bool isDiff = arguments.comparison.isWanted();
    const bool emits = !arguments.emit.empty() || (!arguments.output.empty() && arguments.listing.empty() && !isDiff);
    const std::string form = !arguments.emit.empty()                         ? arguments.emit
                             : extension == ".cubin" || extension == ".sass" ? extension.substr(1)
                                                                             : "ptx";
    if (form == "cubin" && emits && arguments.output.empty())
        throw badInput("A cubin is binary: name a file for it with -o.");

    KernelSession session(makeWorkers());
    const Request request = requestFor(arguments, readProject(resolveProject(arguments.file)), Stage::Compile);
    Result result = session.process(request);
    if (result.status != Status::Ok)
        return report(result, arguments);
    const auto own = std::make_shared<const inspect::Inspection>(result.program());
    const auto other =
        isDiff ? std::make_shared<const inspect::Inspection>(compileOther(arguments, result, session)) : nullptr;

    const Kernel* kernel =
        !arguments.kernel.empty() && !emits ? &findKernel(*result.program(), arguments.kernel) : nullptr;
    std::map<std::string, std::string> texts;
    if (emits) {
        texts[form] = emitted(*result.program(), form);
    } else if (isDiff) {
        const auto diff = diffOf(*own, *other, kernel ? other->counterpart(*kernel) : nullptr,
                                 languageOf(arguments.listing), kDiffContext);
        const bool differs = diff.count(inspect::Listing::Change::None) != diff.rows.size();
        texts["diff"] = (differs ? diff.text + "\n\n" : "") + summarizeDiff(diff) + ".\n";
    } else if (!arguments.listing.empty()) {
        texts["listing"] =
            readableListing(own->assembly(languageOf(arguments.listing)), kernel ? kernel->symbol : "", true).text +
            '\n';
    }
    if (!arguments.output.empty()) {
        result.requireSafeOutput(arguments.output);
        writeFileAtomically(arguments.output, std::exchange(texts, {}).begin()->second);
    }

    // A diff's figures are those of its second side, with their changes from the first.
    const bool withSass = arguments.listing == "sass";
    const auto plan = isDiff ? nullptr : tentativePlan(request, result);
    InspectionReport inspected = isDiff ? inspectProgram(*other, own.get(), nullptr, result.inputs.device, withSass)
                                        : inspectProgram(*own, nullptr, plan.get(), result.inputs.device, withSass);
    if (const Kernel* shown = kernel && isDiff ? other->counterpart(*kernel) : kernel) {
        std::erase_if(inspected.kernels, [&](const KernelReport& entry) { return entry.kernel != shown; });
        inspected.hints = (isDiff ? other : own)->hints(shown->symbol);
    }
    if (arguments.json) {
        fmt::print("{}\n", jsonReport(result, {texts, &inspected}));
        return Status::Ok;
    }
    print({.errors = diagnosticsText(result)});
    if (!texts.empty())
        fmt::print("{}", texts.begin()->second);
    if (texts.empty() || isDiff)
        print({inspectionText(isDiff ? other->program() : own->program(), inspected)});
    return Status::Ok;
}

} // namespace kpad::cli
