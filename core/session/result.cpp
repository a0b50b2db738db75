#include "core/session/result.h"

namespace kpad {

std::vector<fs::path> Inputs::filesRead() const {
    std::vector<fs::path> files = dependencies;
    files.insert(files.end(), {paths.source, paths.launchFile});
    return files;
}

void Result::fail(const std::exception& error) {
    status = statusOf(error);
    message = error.what();
    isDeviceLost = dynamic_cast<const DeviceLost*>(&error) != nullptr;
}

const Result& Result::orThrow() const {
    if (isDeviceLost)
        throw DeviceLost(message);
    if (status != Status::Ok)
        throw Error(status, message);
    return *this;
}

void Result::requireSafeOutput(const fs::path& file) const {
    kpad::requireSafeOutput(file, inputs.filesRead());
    for (const ExpectConfig& wanted : inputs.config.expectations) {
        const auto isAnswered = [&](const PlannedExpectation& each) {
            return plan()->buffers[each.buffer].name == wanted.name;
        };
        if (!wanted.python.empty() && ran && isFile(file) && std::ranges::none_of(plan()->expectations, isAnswered))
            throw badInput("{} is not replaced, because {} did not finish and may read it.", file.string(),
                           wanted.python);
    }
}

std::optional<Diagnostic> Result::fault() const {
    if (!ran || !ran->report.failure || !ran->report.failure->hasLine())
        return std::nullopt;
    const SourceLine place = ran->report.failure->place();
    return Diagnostic{.file = place.file, .line = place.line, .message = ran->report.failure->message};
}

std::vector<Diagnostic> Result::diagnostics() const {
    std::vector<Diagnostic> all = compiled ? program()->diagnostics : std::vector<Diagnostic>();
    if (const auto located = fault())
        all.push_back(*located);
    return all;
}

} // namespace kpad
