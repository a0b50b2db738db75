#include "core/program/program.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <filesystem>

namespace kpad {

std::string_view Diagnostic::severityName() const {
    constexpr std::array kNames{"error", "warning", "note"};
    return kNames.at(static_cast<std::size_t>(severity));
}

std::string Diagnostic::text() const {
    std::string place = std::filesystem::path(file).filename().string();
    if (line > 0)
        place += fmt::format(":{}", line);
    if (column > 0)
        place += fmt::format(":{}", column);
    return fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ", severityName(), message);
}

std::optional<ElementType> Field::uniformScalar() const {
    if (kind == Kind::Scalar && bitCount == 0)
        return scalar;
    if (kind == Kind::Pointer || children.empty())
        return std::nullopt;
    const auto first = children.front().uniformScalar();
    const bool same = std::ranges::all_of(children, [&](const Field& child) { return child.uniformScalar() == first; });
    return same ? first : std::nullopt;
}

std::vector<RecordField> Field::scalars(std::size_t limit) const {
    if (kind == Kind::Pointer || (kind == Kind::Scalar && bitCount == 0))
        return {{"", kind == Kind::Pointer ? ElementType::U64 : scalar}};
    std::vector<RecordField> all;
    const bool isArray = kind == Kind::Array;
    for (std::size_t i = 0; i < (isArray ? arrayLength() : children.size()) && all.size() < limit; ++i) {
        const Field& part = isArray ? target() : children[i];
        for (RecordField& inner : part.scalars(limit - all.size())) {
            const char* dot = inner.name.empty() || inner.name.starts_with('[') ? "" : ".";
            inner.name = (isArray ? fmt::format("[{}]", i) : part.name) + dot + inner.name;
            inner.offset += isArray ? i * part.size : part.offset;
            if (inner.offset + sizeOf(inner.type) <= size)
                all.push_back(std::move(inner));
        }
    }
    return all;
}

std::string Kernel::resourceText() const {
    if (registers == 0)
        return {};
    const auto memory = [](std::uint64_t bytes, const char* space) {
        return bytes == 0 ? "" : fmt::format(", {} {}", formatBytes(bytes), space);
    };
    return countOf(registers, "register") + memory(sharedBytes, "shared") + memory(localBytes, "local");
}

std::size_t Program::count(Diagnostic::Severity severity) const {
    return static_cast<std::size_t>(std::ranges::count(diagnostics, severity, &Diagnostic::severity));
}

std::string Program::whenCompiled() const {
    return isFromCache ? "earlier" : "in " + formatDuration(compileMs);
}

std::string Program::failure() const {
    const auto error = std::ranges::find(diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity);
    return error == diagnostics.end() ? "The compiler failed without saying why." : error->text();
}

bool namesPtx(const std::string& path) {
    return lowerCase(path).ends_with(".ptx");
}

} // namespace kpad
