#include "core/compile/compiler.h"

#include "core/base/text.h"
#include "core/compile/compiler_log.h"
#include "core/compile/nvrtc_text.h"
#include "core/compile/toolkit_places.h"
#include "core/gpu/architecture.h"
#include "core/program/kernel_names.h"
#include "core/program/signatures.h"
#include "core/ptx/parser.h"

namespace kpad {
namespace {

using Options = std::vector<std::string>;

Options with(Options options, std::initializer_list<std::string> more) {
    options.insert(options.end(), more);
    return options;
}

Options commonOptions(const Nvrtc& nvrtc, const CompileRequest& request) {
    // A virtual architecture is compiled as the real one all the same: only a cubin gives signatures and resources.
    const Architecture architecture = Architecture::parse(request.architecture);
    const auto supported = nvrtc.architectures();
    if (!contains(supported, fmt::format("sm_{}", architecture.number)))
        throw badInput("{} cannot compile for {}. It supports {}.", nvrtc.name(), request.architecture,
                       join(supported, " "));

    Options options{"--gpu-architecture=" + architecture.realName(),
                    "--include-path=" + fs::path(request.path).parent_path().string()};
    options.insert(options.end(), request.options.begin(), request.options.end());
    if (std::ranges::none_of(options, [](const std::string& option) { return option.starts_with("--std="); }))
        options.emplace_back("--std=c++17");
    for (const std::string& folder : nvrtc.toolkit().includeFolders)
        options.push_back("--include-path=" + folder);
    // Where there is a driver, a hit in its cache would skip ptxas and so leave the resources out of the log.
    if (nvrtc.version() >= std::pair(12, 9))
        options.emplace_back("--no-cache");
    return options;
}

Bytes compileForDebugInfo(Compiler& compiler, const CompileRequest& request, Options options,
                          const Nvrtc::Headers& headers, HeaderFiles& files) {
    std::erase_if(options, [](const std::string& option) {
        return option.starts_with("--ptxas-options") || option.starts_with("--dopt") ||
               option == "--generate-line-info";
    });
    options = with(options, {"--device-debug", "--disable-warnings"});
    Bytes cubin = compiler.precompiled.compile(compiler.nvrtc, request, options, headers, files).cubin;
    // Inline assembly may take as a constant what only the optimiser folds into one.
    return cubin.empty() ? compiler.nvrtc.compile(request, with(options, {"--dopt=on"}), headers, files).cubin : cubin;
}

bool pointsToUnknown(const Field& field) {
    const bool isUnknown =
        field.kind == Field::Kind::Pointer && field.target().size == 0 && !field.target().typeName.ends_with("void");
    return isUnknown || (field.kind != Field::Kind::Pointer && std::ranges::any_of(field.children, pointsToUnknown));
}

/// Only the kernels' bodies may instantiate a kernel or a pointer's target, or keep a static variable.
bool describesAll(const DebugInfo& info, const Program& program) {
    const auto isDescribed = [&](const Kernel& kernel) {
        const auto found = info.parameters.find(kernel.symbol);
        return kernel.parameters.empty() ||
               (found != info.parameters.end() && std::ranges::none_of(found->second, pointsToUnknown));
    };
    const auto isTyped = [&](const ModuleVariable& variable) { return info.variables.contains(variable.symbol); };
    return std::ranges::all_of(program.kernels, isDescribed) && std::ranges::all_of(program.variables, isTyped);
}

/// The -G build costs as much as the real one, so it is made again only if a signature may have changed.
DebugInfo findDebugInfo(Compiler& compiler, const CompileRequest& request, const Options& options,
                        const Nvrtc::Headers& headers, HeaderFiles& files, const std::optional<Outline>& outline,
                        const Program& program) {
    constexpr std::size_t kKept = 16;
    std::set<std::string> symbols;
    std::string key = outline ? join({request.path, join(options, "\n"), outline->interface}, "\n") : "";
    for (const Kernel& kernel : program.kernels) {
        symbols.insert(kernel.symbol);
        key += fmt::format("\n{} {}", kernel.symbol, kernel.parameterBytes);
    }
    for (const ModuleVariable& variable : program.variables)
        key += fmt::format("\n{} {}", variable.symbol, variable.type.size);
    if (contains(options, "--device-debug"))
        return readDebugInfo(program.code.cubin, symbols);
    if (!outline)
        return readDebugInfo(compileForDebugInfo(compiler, request, options, headers, files), symbols);
    // The outline does not cover a header that only NVRTC reads, such as the user's own copy of CUTLASS.
    const HeaderDigests misses = missesOf(files.digests());
    for (const auto& [path, digest] : files.digests())
        if (!misses.contains(path) && !outline->headers.byPath.contains(tidyPath(path)))
            key += fmt::format("\n{} {}", path, digest);
    for (const auto& [known, info] : compiler.signatures)
        if (known == key)
            return info;

    CompileRequest outlined = request;
    outlined.source = outline->source;
    DebugInfo info = readDebugInfo(compileForDebugInfo(compiler, outlined, options, outline->headers, files), symbols);
    const bool isInOutline = describesAll(info, program);
    if (!isInOutline)
        info = readDebugInfo(compileForDebugInfo(compiler, request, options, headers, files), symbols);
    // A variable that only a kernel's body declares may change its type there.
    if (isInOutline || program.variables.empty()) {
        compiler.signatures.emplace_front(std::move(key), info);
        compiler.signatures.resize(std::min(compiler.signatures.size(), kKept));
    }
    return info;
}

/// NVRTC gives the end of the source no line, and reports on an instance's name against a file of its own making.
void placeDiagnostics(std::vector<Diagnostic>& diagnostics, const CompileRequest& request) {
    constexpr int kLineOfFirstInstance = 3;
    const std::string_view text = std::string_view(request.source).substr(0, request.source.find_last_not_of(" \t\n"));
    const Diagnostic* latest = nullptr;
    for (Diagnostic& diagnostic : diagnostics) {
        const auto instance = static_cast<std::size_t>(diagnostic.line - kLineOfFirstInstance);
        diagnostic.file = withoutAliases(diagnostic.file);
        if (diagnostic.line == kEndOfSource) {
            diagnostic.line = static_cast<int>(std::ranges::count(text, '\n')) + 1;
        } else if (diagnostic.file == "__nv_name_map") {
            const std::string start = instanceComplaint(
                instance < request.instances.size() ? request.instances[instance] : join(request.instances, " or "));
            const bool addsNothing = diagnostic.message.starts_with("Error in parsing name expression") && latest &&
                                     latest->message.starts_with(start);
            diagnostic = {.severity = diagnostic.severity, .message = addsNothing ? "" : start + diagnostic.message};
        }
        latest =
            diagnostic.severity == Diagnostic::Severity::Error && !diagnostic.message.empty() ? &diagnostic : latest;
    }
    std::erase_if(diagnostics, [](const Diagnostic& diagnostic) { return diagnostic.message.empty(); });
}

} // namespace

std::string instanceComplaint(const std::string& instance) {
    return fmt::format("in the kernel name {}: ", instance);
}

Program compileAsGiven(Compiler& compiler, const CompileRequest& request, HeaderFiles& files,
                       const Nvrtc::Headers& headers, const std::optional<Outline>& outline) {
    const Nvrtc& nvrtc = compiler.nvrtc;
    Options options = commonOptions(nvrtc, request);
    if (!contains(options, "--device-debug"))
        options.emplace_back("--generate-line-info");
    Nvrtc::Output output =
        compiler.precompiled.compile(nvrtc, request, with(options, {"--ptxas-options=-v"}), headers, files);
    Program program{
        .compiled = output.succeeded,
        .architecture = request.architecture,
        .compiler = nvrtc.name(),
        .code = {std::move(output.ptx), std::move(output.cubin), request.path, nvrtc.toolkit().includeFolders},
        .log = withoutAliases(output.log),
        .diagnostics = parseDiagnostics(output.log, request.path)};
    placeDiagnostics(program.diagnostics, request);
    if (program.compiled) {
        describeModule(ptx::parse(program.code.ptx), program);
        std::erase_if(program.variables, [&](const ModuleVariable& variable) {
            return outline && !outline->ownNames.contains(TemplateName(variable.name).stem);
        });
        readResourceUse(program.log, program.kernels);
        for (Kernel& kernel : program.kernels) {
            for (std::size_t i = 0; i < request.instances.size(); ++i)
                if (output.instanceSymbols[i] == kernel.symbol)
                    kernel.aliases.push_back(request.instances[i]);
            if (!kernel.aliases.empty() && plainName(kernel.symbol).ends_with(kUnreadArguments))
                kernel.name = kernel.aliases.front();
        }
        if (!applyDebugInfo(findDebugInfo(compiler, request, options, headers, files, outline, program), program))
            program.diagnostics.push_back({.severity = Diagnostic::Severity::Warning,
                                           .message =
                                               "The debug build gave no types for some kernel, so its parameters "
                                               "have PTX's types and are called arg0, arg1 and so on."});
        if (Architecture::parse(request.architecture).isVirtual)
            program.unusedCubin = std::exchange(program.code.cubin, {});
        if (contains(options, kRelocatableOption))
            program.code.deviceRuntime = deviceRuntimeOf(nvrtc.toolkit()).string();
    }
    return program;
}

Program loadPtx(const CompileRequest& request) {
    const Stopwatch stopwatch;
    Program program{.code = {.ptx = request.source, .sourcePath = request.path},
                    .allowedFolders = allowedFoldersOf(request)};
    try {
        const ptx::Module module = ptx::parse(request.source);
        if (module.target.empty())
            throw ptx::SyntaxError(1, "The PTX has no .target directive.");
        program.architecture = module.target;
        describeModule(module, program);
        program.compiled = true;
    } catch (const ptx::SyntaxError& error) {
        program.diagnostics.push_back({.file = request.path, .line = error.line(), .message = error.what()});
    }
    program.compileMs = stopwatch.milliseconds();
    return program;
}

} // namespace kpad
