#include "core/compile/compiler_log.h"

#include "core/base/text.h"
#include "core/program/kernel_names.h"

#include <fmt/format.h>

#include <climits>

namespace kpad {
namespace {

using Severity = Diagnostic::Severity;
constexpr auto kNowhere = std::string_view::npos;

std::optional<Severity> severityOf(std::string_view label) {
    label = trim(label.substr(0, label.find('#')));
    if (label.ends_with("error") || label == "fatal")
        return Severity::Error;
    if (label.ends_with("warning"))
        return Severity::Warning;
    if (label == "note" || label == "remark")
        return Severity::Note;
    return std::nullopt;
}

int lineNumber(std::string_view digits) {
    return static_cast<int>(std::min<std::uint64_t>(parseCount(digits).value_or(0), INT_MAX));
}

/// Reads "warning #177-D: text".
std::optional<Diagnostic> parseLabelled(std::string_view text) {
    const auto colon = text.find(": ");
    const auto severity = colon == kNowhere ? std::nullopt : severityOf(lowerCase(text.substr(0, colon)));
    if (!severity)
        return std::nullopt;
    return Diagnostic{.severity = *severity, .message = std::string(trim(text.substr(colon + 1)))};
}

/// Reads "file(12): error: text".
std::optional<Diagnostic> parseLocated(std::string_view line, const std::string& sourcePath) {
    constexpr std::string_view kAtEnd = "At end of source: ";
    if (const auto last = line.starts_with(kAtEnd) ? parseLabelled(line.substr(kAtEnd.size())) : std::nullopt)
        return Diagnostic{last->severity, sourcePath, kEndOfSource, 0, "at the end of the source: " + last->message};
    for (auto close = line.find("): "); close != kNowhere; close = line.find("): ", close + 1)) {
        const auto open = line.rfind('(', close);
        if (open == kNowhere)
            continue;
        const std::string_view digits = line.substr(open + 1, close - open - 1);
        if (auto diagnostic = parseLabelled(line.substr(close + 3)); diagnostic && parseCount(digits)) {
            diagnostic->file = line.substr(0, open);
            diagnostic->line = lineNumber(digits);
            return diagnostic;
        }
    }
    return std::nullopt;
}

/// Reads what ptxas and NVRTC itself say, which names no source line.
std::optional<Diagnostic> parseUnlocated(std::string_view line) {
    if (line.starts_with("ptxas") && line.find("; ") < line.find(':'))
        line.remove_prefix(line.find("; ") + 2);
    else if (line.starts_with("ptxas") || line.starts_with("nvrtc:"))
        line.remove_prefix(line.find(' ') == kNowhere ? 0 : line.find(' '));
    auto diagnostic = line.starts_with("Remark") ? std::nullopt : parseLabelled(line);
    if (diagnostic)
        diagnostic->message = withReadableNames(diagnostic->message);
    return diagnostic;
}

/// Reads "instantiation of ... at line 12 of file", so that an error inside a library leads to the user's line.
std::optional<Diagnostic> parseInstantiation(std::string_view text, const std::string& ownFile) {
    constexpr std::string_view kAtLine = " at line ";
    const auto start = text.find("instantiation of ");
    const auto at = text.rfind(kAtLine);
    if (start == kNowhere || at == kNowhere || at < start)
        return std::nullopt;
    const std::string_view place = text.substr(at + kAtLine.size());
    const auto of = place.find(" of ");
    return Diagnostic{.severity = Severity::Note,
                      .file = of == kNowhere ? ownFile : std::string(place.substr(of + 4)),
                      .line = lineNumber(place.substr(0, of)),
                      .message = fmt::format("in the {}", text.substr(start, at - start))};
}

/// The number that stands before `unit` in "Used 24 registers, 2048 bytes smem".
std::optional<std::uint64_t> amountOf(std::string_view line, std::string_view unit) {
    const auto end = line.find(unit);
    if (end == kNowhere || end == 0)
        return std::nullopt;
    const auto start = line.rfind(' ', end - 1) + 1;
    return parseCount(line.substr(start, end - start));
}

} // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log, const std::string& sourcePath) {
    constexpr std::size_t kQuoteIndent = 2; // NVRTC indents the source line and its caret by this much.
    std::vector<Diagnostic> diagnostics;
    const auto lines = split(log, '\n');
    std::size_t current = 0; // The diagnostic that an indented line belongs to, plus one.
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = lines[i];
        const std::string_view content = trim(line);
        if (content.empty()) {
            current = 0;
        } else if (line.front() != ' ' && line.front() != '\t') {
            auto diagnostic = parseLocated(line, sourcePath);
            diagnostic = diagnostic ? diagnostic : parseUnlocated(line);
            if (diagnostic)
                diagnostics.push_back(std::move(*diagnostic));
            current = diagnostic ? diagnostics.size() : 0;
        } else if (current != 0) {
            Diagnostic& open = diagnostics[current - 1];
            if (i + 1 < lines.size() && trim(lines[i + 1]) == "^") {
                const auto caret = std::max(lines[++i].find('^'), kQuoteIndent);
                open.column = open.column != 0 ? open.column : static_cast<int>(caret - kQuoteIndent + 1);
                continue;
            }
            if (auto note = parseInstantiation(content, open.file))
                diagnostics.push_back(std::move(*note));
            else if (content != "detected during:")
                open.message.append("\n").append(content);
        }
    }
    return diagnostics;
}

void readResourceUse(std::string_view log, std::vector<Kernel>& kernels) {
    constexpr std::string_view kHeading = "Function properties for ";
    Kernel* kernel = nullptr;
    for (const std::string_view line : split(log, '\n')) {
        if (const auto heading = line.find(kHeading); heading != kNowhere) {
            const auto found =
                std::ranges::find(kernels, trim(line.substr(heading + kHeading.size())), &Kernel::symbol);
            kernel = found == kernels.end() ? nullptr : &*found;
        } else if (kernel && line.starts_with("ptxas")) {
            kernel->registers = static_cast<std::uint32_t>(amountOf(line, " registers").value_or(kernel->registers));
            kernel->localBytes = amountOf(line, " bytes stack frame").value_or(kernel->localBytes);
            kernel->sharedBytes = amountOf(line, " bytes smem").value_or(kernel->sharedBytes);
            kernel->spillStoreBytes = amountOf(line, " bytes spill stores").value_or(kernel->spillStoreBytes);
            kernel->spillLoadBytes = amountOf(line, " bytes spill loads").value_or(kernel->spillLoadBytes);
            kernel->barriers = static_cast<std::uint32_t>(amountOf(line, " barriers").value_or(kernel->barriers));
        }
    }
}

} // namespace kpad
