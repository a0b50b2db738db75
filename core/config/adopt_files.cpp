#include "core/config/adopt_files.h"

#include "core/base/text.h"
#include "core/config/arguments.h"
#include "core/config/buffer_binder.h"
#include "core/config/variables.h"
#include "core/data/array_file.h"
#include "core/program/kernel_names.h"

namespace kpad {
namespace {

ArraySpec specFor(const Config& config, const Program& program, const BufferConfig& buffer) {
    ArraySpec spec{buffer.name};
    for (const LaunchConfig& launch : config.launches) {
        for (const Kernel* kernel : kernelsCalled(program, launch.kernel)) {
            forEachPointer(kernel->parameters, launch.args,
                           [&](const Field& pointer, std::uint64_t, const std::string& name) {
                               if (name == buffer.name && buffer.type.empty())
                                   spec = specForElement(name, pointer.target());
                           });
        }
    }
    if (!buffer.type.empty())
        spec.type = parseElementType(buffer.type);
    return spec;
}

void adopt(Config& config, BufferConfig& buffer, ArraySpec spec, const fs::path& folder,
           std::vector<std::string>& notes) {
    const DataFile file(folder / buffer.file);
    const ArrayForm stored = readArrayForm(file, spec);
    const Shape extents = buffer.shape.size() == 1 ? Shape{stored.count() / spec.scalarsPerElement} : stored.shape;
    const bool isFlat = extents.size() < buffer.shape.size(); // A run of raw bytes says nothing of a picture's sides.

    for (std::size_t axis = 0; axis < buffer.shape.size(); ++axis) {
        NamedText* var = findNamed(config.vars, buffer.shape[axis]);
        if (var && !isFlat && parseCount(var->text) && parseCount(var->text) != extents[axis]) {
            var->text = std::to_string(extents[axis]);
            notes.push_back(
                fmt::format("{} is now {}, as in {}.", var->name, var->text, file.path.filename().string()));
        }
    }
    FieldReport report;
    const Variables variables = evaluateVariables(config.vars, 0, report);
    for (const std::string& extent : buffer.shape)
        report.attempt("", [&] { spec.shape.push_back(evaluateCount(extent, variables, 0, kMaxArrayBytes)); });
    // A picture can give as many channels as the shape asks for.
    const ArrayForm shaped = readArrayForm(file, spec);
    if (!report.attempt("", [&] { formWithFile({shaped.type, spec.shape}, shaped, spec.scalarsPerElement); }))
        buffer.shape.clear();
}

} // namespace

std::string newFileMark(const std::string& buffer) {
    return "buffers." + buffer + ".file";
}

std::vector<std::string> adoptFiles(Config& config, const Program& program, const fs::path& folder,
                                    GuessedFields& guessed) {
    std::vector<std::string> notes;
    FieldReport ignored; // Binding will meet the same problem, and report it.
    for (BufferConfig& buffer : config.buffers)
        if (guessed.erase(newFileMark(buffer.name)) != 0 && !buffer.file.empty())
            ignored.attempt("", [&] { adopt(config, buffer, specFor(config, program, buffer), folder, notes); });
    return notes;
}

} // namespace kpad
