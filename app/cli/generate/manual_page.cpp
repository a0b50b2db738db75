#include "app/cli/generate/outline.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::cli {
namespace {

constexpr const char* kClosingSections = R"(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
An expectation does not hold, or a check found something.
.TP
.B 2
A flag, the launch file or a data file is wrong.
.TP
.B 3
The source does not compile.
.TP
.B 4
The kernel faulted, failed an assert or ran past its time-out.
.TP
.B 5
There is no such device or no NVRTC, or the CPU engine lacks an instruction.
.SH ENVIRONMENT
.TP
.B KERNELPAD_CUDA
The only folder in which to look for NVRTC.
.TP
.B CUTLASS_PATH
A checkout of CUTLASS.
.SH FILES
.TP
.I /usr/share/kernelpad/examples
Kernels to start from.
.TP
.I ~/.local/share/kernelpad/cuda
What
.B kpad toolchain \-\-fetch
has downloaded.
.SH SEE ALSO
.BR kernelpad (1),
and the manual in
.IR /usr/share/doc/kernelpad .
)";

/// Text that roff prints as it is, even at the start of a line.
std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text)
        escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c == '\n' ? ' ' : c);
    return escaped;
}

std::string spell(const OutlinedFlag& flag) {
    std::vector<std::string> words;
    if (!flag.spellings.empty())
        words.push_back(fmt::format("\\fB{}\\fR", roff(join(flag.spellings, ", "))));
    if (!flag.choices.empty())
        words.push_back(fmt::format("\\fB{}\\fR", roff(join(flag.choices, "|"))));
    else if (!flag.value.empty())
        words.push_back(fmt::format("\\fI{}\\fR", roff(flag.value)));
    return join(words, " ");
}

std::string describe(const OutlinedFlag& flag) {
    return fmt::format(".TP\n{}\n{}{}\n", spell(flag), roff(flag.description), flag.isRequired ? " (required)" : "");
}

std::string describe(const OutlinedCommand& command) {
    std::string heading = "kpad " + roff(command.name);
    std::string list;
    for (const OutlinedFlag& argument : command.arguments) {
        const std::string name = roff(argument.value) + (argument.isRepeatable ? "..." : "");
        heading += argument.isRequired ? " " + name : " [" + name + "]";
        list += describe(argument);
    }
    for (const OutlinedFlag& flag : command.flags)
        if (flag.spellings.back() != "--help")
            list += describe(flag);
    return fmt::format(".SS {}\n{}\n{}", heading, roff(command.description), list);
}

} // namespace

std::string manualPage(const Outline& outline) {
    std::string page = fmt::format(".TH KPAD 1 \"\" \"Kernelpad {}\" \"User Commands\"\n"
                                   ".SH NAME\nkpad \\- compile, run, check and time CUDA kernels\n"
                                   ".SH SYNOPSIS\n\\fBkpad\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR] [\\fIFLAGS\\fR]\n"
                                   ".SH DESCRIPTION\n{}\n",
                                   KERNELPAD_VERSION, roff(outline.description));
    for (const OutlinedFlag& flag : outline.flags)
        page += describe(flag);
    page += ".SH COMMANDS\n";
    for (const OutlinedCommand& command : outline.commands)
        page += describe(command);
    return page + kClosingSections;
}

} // namespace kpad::cli
