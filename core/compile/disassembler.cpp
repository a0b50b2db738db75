#include "core/compile/disassembler.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/compile/toolkit.h"
#include "core/compile/toolkit_places.h"
#include "core/platform/child_process.h"

namespace kpad {
namespace {

struct Printed {
    std::string output;
    std::string errors;
};

Printed runTool(const char* name, std::string_view remedy, std::vector<std::string> arguments) {
    const fs::path tool = findToolkitProgram(name);
    if (tool.empty())
        throw unavailable("{} was not found. {}", name, remedy);
    arguments.insert(arguments.begin(), tool.string());
    ChildProcess child(arguments);
    std::string output;
    for (std::size_t count = 1; count != 0;) {
        if (!child.waitForMessage(std::chrono::seconds(1)))
            continue;
        std::string chunk(1 << 16, '\0');
        count = child.channel().input().read(std::as_writable_bytes(std::span(chunk)));
        output.append(chunk, 0, count);
    }
    return {std::move(output), std::string(trim(child.takePrinted()))};
}

void assemble(const Program& program, const fs::path& cubin) {
    const fs::path ptx = cubin.parent_path() / "kernel.ptx";
    writeFileAtomically(ptx, program.code.ptx);
    const Printed printed =
        runTool("ptxas", "SASS for a .ptx source needs a CUDA toolkit's bin folder on PATH.",
                {"--gpu-name=" + program.architecture, "--output-file=" + cubin.string(), ptx.string()});
    if (!isFile(cubin))
        throw Error(Status::CompileError, printed.errors);
}

} // namespace

std::string disassemble(const Program& program, bool withLines) {
    const TemporaryFolder folder;
    const fs::path cubin = folder.path() / "kernel.cubin";
    if (program.compiler.empty())
        assemble(program, cubin);
    else
        writeFileAtomically(cubin, {program.code.cubin.empty() ? program.unusedCubin : program.code.cubin});
    std::vector<std::string> arguments{"--print-code", cubin.string()};
    if (withLines)
        arguments.emplace_back("--print-line-info-inline");
    Printed printed = runTool("nvdisasm", howToFetch(), arguments);
    if (printed.output.empty())
        throw unavailable("nvdisasm could not read the cubin: {}", printed.errors);
    return std::move(printed.output);
}

} // namespace kpad
