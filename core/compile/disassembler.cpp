#include "core/compile/disassembler.h"

#include "core/compile/toolkit.h"
#include "core/support/child_process.h"
#include "core/support/error.h"
#include "core/support/text.h"

namespace kpad {

std::string disassemble(const Program& program) {
    const fs::path nvdisasm = findToolkitProgram("nvdisasm");
    if (nvdisasm.empty())
        throw unavailable(
            "nvdisasm was not found. Run scripts/fetch-cuda, or put a CUDA toolkit's bin folder on PATH.");
    const TemporaryFolder folder;
    const fs::path cubin = folder.path() / "kernel.cubin";
    writeFileAtomically(cubin, {program.code.cubin});

    ChildProcess child({nvdisasm.string(), "--print-code", cubin.string()});
    std::string listing;
    for (std::size_t count = 1; count != 0;) {
        if (!child.waitForMessage(std::chrono::seconds(1)))
            continue;
        std::string chunk(1 << 16, '\0');
        count = child.channel().input().read(std::as_writable_bytes(std::span(chunk)));
        listing.append(chunk, 0, count);
    }
    if (listing.empty())
        throw unavailable("nvdisasm could not read the cubin: {}", trim(child.takePrinted()));
    return listing;
}

} // namespace kpad
