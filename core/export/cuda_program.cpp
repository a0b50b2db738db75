#include "core/compile/compiler.h"
#include "core/compile/host/unit.h"
#include "core/compile/kernel_names.h"
#include "core/compile/options.h"
#include "core/export/writers.h"
#include "core/support/text.h"
#include "core/support/text_file.h"

namespace kpad::exporting {
namespace {

constexpr std::string_view kHarness =
#include "export_harness.inc"
    ;

/// Puts the user's headers where they are included, and leaves out the host code that the compile did.
class SourceJoiner {
public:
    explicit SourceJoiner(const Job& job) : m_setAside(job.run.program->setAside) {
        const CompileRequest& request = job.run.job->request;
        m_folders = headerFolders(request.path, request.options);
        for (const host::Unit::File& file :
             host::preprocess(request, {job.run.program->code.toolkitFolders, {13, 0}}).files)
            m_read.emplace_back(file.path);
    }

    std::string header(const fs::path& path) {
        const std::string name = path.lexically_normal();
        if (contains(m_open, name))
            return {};
        const std::string text = readTextFile(path).text;
        const std::string joined = join(name, text);
        return text.find("#pragma once") == std::string::npos
                   ? joined
                   : fmt::format("#ifndef ONCE_{0:X}\n#define ONCE_{0:X}\n{1}#endif\n", stableHash(name), joined);
    }

    std::string join(const std::string& path, const std::string& text) {
        const std::string kept = withoutHostCode(path, text);
        m_open.push_back(path);
        std::string joined;
        for (const std::string_view line : split(kept, '\n')) {
            const std::string directive = withoutSpaces(line);
            const bool isInclude = directive.starts_with("#include\"") || directive.starts_with("#include<");
            const auto start = line.find_first_of("\"<") + 1;
            const std::string name(isInclude ? line.substr(start, line.find_first_of("\">", start) - start) : "");
            if (const fs::path found = isInclude ? find(name, path) : fs::path(); wasRead(found))
                joined += header(found);
            else if (isInclude)
                joined += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", name);
            else if (directive != "#pragmaonce" && !(directive.empty() && joined.ends_with("\n\n")))
                joined.append(directive.empty() ? "" : line).append("\n");
        }
        m_open.pop_back();
        return joined;
    }

private:
    bool wasRead(const fs::path& file) const {
        std::error_code absent;
        return std::ranges::any_of(m_read, [&](const fs::path& read) { return fs::equivalent(read, file, absent); });
    }

    fs::path find(const std::string& name, const fs::path& includer) const {
        if (isFile(includer.parent_path() / name))
            return includer.parent_path() / name;
        const auto found =
            std::ranges::find_if(m_folders, [&](const fs::path& folder) { return isFile(folder / name); });
        return found == m_folders.end() ? fs::path() : *found / name;
    }

    /// Directives stay: nvcc has the standard headers that NVRTC needed stand-ins for.
    std::string withoutHostCode(const std::string& path, std::string text) const {
        const auto ranges = m_setAside.find(path);
        for (const auto& [begin, end] : ranges == m_setAside.end() ? std::span<const TextRange>() : ranges->second) {
            const std::string_view range =
                std::string_view(text).substr(std::min<std::size_t>(begin, text.size()), end - begin);
            if (range.find_first_of(";{}(") == std::string_view::npos)
                continue; // A word that was only given a qualifier, or an include.
            bool isDirective = false;
            for (const std::string_view line : split(range, '\n')) {
                isDirective = isDirective || trim(line).starts_with('#');
                if (!isDirective)
                    std::fill_n(text.begin() + (line.data() - text.data()), line.size(), ' ');
                isDirective = isDirective && line.ends_with('\\');
            }
        }
        return text;
    }

    const SetAside& m_setAside;
    std::vector<fs::path> m_folders;
    std::vector<fs::path> m_read; ///< By the compile: an include that an #if leaves out may name anything.
    std::vector<std::string> m_open;
};

std::string bufferOf(const Job& job, std::size_t index) {
    return "buffer_" + job.plan().buffers[index].name;
}

std::string valueOf(const Job& job, const Argument& argument) {
    if (argument.scalar) {
        const ElementTraits& type = traitsOf(*argument.scalar);
        const std::string name =
            type.kind == Number::Kind::Real
                ? (type.size == 8 ? "double" : "float")
                : fmt::format("{}int{}_t", type.kind == Number::Kind::Unsigned ? "u" : "", 8 * type.size);
        const std::string number = formatElement(type.type, argument.value.bytes.data());
        const bool lacksPoint = type.kind == Number::Kind::Real && number.find_first_of(".e") == std::string::npos;
        return fmt::format("kpad::number<{}>({}{})", name, number,
                           lacksPoint                            ? ".0"
                           : type.kind == Number::Kind::Unsigned ? "u"
                                                                 : "");
    }
    if (argument.isPointer())
        return fmt::format("kpad::number({}.memory + {})", bufferOf(job, argument.value.uses[0].buffer),
                           argument.value.uses[0].offset);
    std::string text = fmt::format("kpad::bytes(\"{}\")", argument.hex());
    for (const BufferUse& use : argument.value.uses)
        text += use.copyBytes != 0
                    ? fmt::format(".copy({}, {}, {})", use.at, bufferOf(job, use.buffer), use.copyBytes)
                    : fmt::format(".point({}, {}.memory + {})", use.at, bufferOf(job, use.buffer), use.offset);
    return text;
}

std::string launchText(const Job& job, const PlannedLaunch& launch, std::string_view indent) {
    const Kernel& kernel = findKernel(*job.run.program, launch.symbol);
    const std::string name = "::" + (kernel.aliases.empty() ? plainName(kernel.symbol) : kernel.aliases.front());
    const bool isOverload = kernel.name.ends_with(')');
    const auto& [grid, block, shared, cooperative] = launch.shape;
    std::string text = fmt::format("{}kpad::launch({}, dim3({}), dim3({}), {}, {}, {{\n", indent,
                                   isOverload ? fmt::format("static_cast<void (*){}>({})",
                                                            kernel.name.substr(plainName(kernel.symbol).size()), name)
                                              : name,
                                   fmt::join(grid, ", "), fmt::join(block, ", "), shared, cooperative);
    for (const Argument& argument : argumentsOf(job, launch))
        text += fmt::format("{}    {}, // {}\n", indent, valueOf(job, argument), argument.name);
    return text + fmt::format("{}}});\n", indent);
}

std::string mainText(const Job& job) {
    const Plan& plan = job.plan();
    std::string text = "int main(int, char** argv) {\n    kpad::findData(argv[0]);\n";
    for (std::size_t i = 0; i < plan.buffers.size(); ++i)
        if (job.isUsers(i))
            text +=
                fmt::format("    kpad::Buffer {}({}, \"{}\"); // {}\n", bufferOf(job, i), plan.buffers[i].form.bytes(),
                            job.hasInputFile(i) ? job.fileOf(i, "input") : "", plan.buffers[i].text());
    for (const PlannedSymbol& symbol : plan.symbols)
        text +=
            fmt::format("    kpad::set({}, {});\n", plainName(symbol.symbol), valueOf(job, {.value = symbol.value}));
    const bool loops = plan.stepCount > plan.steps.size();
    text += loops ? fmt::format("    for (int step = 0; step < {}; ++step) {{\n", plan.stepCount) : "";
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
        for (const auto& [first, second] : plan.swaps)
            if (loops || step > 0)
                text += fmt::format("    {}std::swap({}, {});\n", loops ? "    if (step > 0)\n            " : "",
                                    bufferOf(job, first), bufferOf(job, second));
        for (const PlannedLaunch& launch : plan.steps[step])
            text += launchText(job, launch, loops ? "        " : "    ");
    }
    text += loops ? "    }\n" : "";
    text += "    bool allMatch = true;\n";
    for (std::size_t i = 0; i < plan.buffers.size(); ++i) {
        const ElementType type = plan.buffers[i].form.type;
        const char* name = type == ElementType::F32    ? "float"
                           : type == ElementType::F64  ? "double"
                           : type == ElementType::F16  ? "__half"
                           : type == ElementType::BF16 ? "__nv_bfloat16"
                                                       : "unsigned char";
        const Tolerance tolerance = isFloating(type) && sizeOf(type) > 1 ? job.toleranceOf(i) : Tolerance();
        if (job.isChecked(i))
            text += fmt::format("    allMatch &= kpad::matches<{}>(\"{}\", {}, \"{}\", {}, {});\n", name,
                                plan.buffers[i].name, bufferOf(job, i), job.fileOf(i, "expected"), tolerance.relative,
                                tolerance.absolute);
    }
    return text + "    return allMatch ? 0 : 1;\n}\n";
}

} // namespace

std::string cudaProgram(const Job& job) {
    const CompileRequest& request = job.run.job->request;
    if (contains(request.options, "--device-as-default-execution-space"))
        throw badInput(
            "nvcc has no -default-device. Mark the functions __device__ and drop that option, or export as Python.");
    if (request.isPtx())
        throw badInput("A .ptx source can be exported only as Python.");
    SourceJoiner joiner(job);
    std::vector<std::string> flags{"-arch=" + request.architecture, "-lineinfo", "--expt-relaxed-constexpr"};
    std::string defines;
    std::string headers;
    for (const std::string& option : request.options) {
        const std::string value = option.substr(option.find('=') + 1);
        if (option.starts_with("--define-macro="))
            defines += fmt::format("#define {} {}\n", value.substr(0, value.find('=')),
                                   value.find('=') == std::string::npos ? "1" : value.substr(value.find('=') + 1));
        else if (option.starts_with("--pre-include="))
            headers += joiner.header(value);
        else if (!option.starts_with("--include-path=") &&
                 !contains(std::array{"--minimal", "--device-int128"}, option))
            flags.push_back(option);
    }
    if (!job.run.program->code.deviceRuntime.empty() && !contains(flags, kRelocatableOption))
        flags.emplace_back(kRelocatableOption);
    const std::string source = headers + joiner.join(fs::path(request.path).lexically_normal(), request.source);
    if (source.find("<cutlass/") != std::string::npos || source.find("<cute/") != std::string::npos)
        flags.emplace_back("-I\"$CUTLASS_PATH/include\"");
    return fmt::format("// Repeats a Kernelpad run, and checks its outputs. Build it beside its .bin files:\n//   nvcc "
                       "{0} {1}_main.cu -o {1}_main\n\n{2}\n{3}{4}\n{5}",
                       join(flags, " "), job.stem, kHarness, defines, source, mainText(job));
}

} // namespace kpad::exporting
