#include "core/setup/adopt_files.h"

#include "core/compile/kernel_names.h"
#include "core/data/array_file.h"
#include "core/setup/arguments.h"
#include "core/setup/buffer_binder.h"
#include "core/setup/variables.h"
#include "core/support/text.h"

namespace kpad {
namespace {

ArrayWish wishFor(const Setup& setup, const Program& program, const BufferSetup& buffer) {
    ArrayWish wish{buffer.name};
    for (const LaunchSetup& launch : setup.launches) {
        for (const Kernel* kernel : kernelsCalled(program, launch.kernel)) {
            forEachPointer(kernel->parameters, launch.args,
                           [&](const Field& pointer, std::uint64_t, const std::string& name) {
                               if (name == buffer.name && buffer.type.empty())
                                   wish = wishForElement(name, pointer.target());
                           });
        }
    }
    if (!buffer.type.empty())
        wish.type = parseElementType(buffer.type);
    return wish;
}

void adopt(Setup& setup, BufferSetup& buffer, ArrayWish wish, const fs::path& folder, std::vector<std::string>& notes) {
    const DataFile file(folder / buffer.file);
    const ArrayForm stored = readArrayForm(file, wish);
    const Shape extents = buffer.shape.size() == 1 ? Shape{stored.count() / wish.scalarsPerElement} : stored.shape;
    const bool isFlat = extents.size() < buffer.shape.size(); // A run of raw bytes says nothing of a picture's sides.

    for (std::size_t axis = 0; axis < buffer.shape.size(); ++axis) {
        NamedText* var = findNamed(setup.vars, buffer.shape[axis]);
        if (var && !isFlat && parseCount(var->text) && parseCount(var->text) != extents[axis]) {
            var->text = std::to_string(extents[axis]);
            notes.push_back(
                fmt::format("{} is now {}, as in {}.", var->name, var->text, file.path.filename().string()));
        }
    }
    FieldReport report;
    const Variables variables = evaluateVariables(setup.vars, 0, report);
    for (const std::string& extent : buffer.shape)
        report.attempt("", [&] { wish.shape.push_back(evaluateCount(extent, variables, 0, kMaxArrayBytes)); });
    // A picture can give as many channels as the shape asks for.
    const ArrayForm shaped = readArrayForm(file, wish);
    if (!report.attempt("", [&] { formWithFile({shaped.type, wish.shape}, shaped, wish.scalarsPerElement); }))
        buffer.shape.clear();
}

} // namespace

std::string newFileMark(const std::string& buffer) {
    return "buffers." + buffer + ".file";
}

std::vector<std::string> adoptFiles(Setup& setup, const Program& program, const fs::path& folder,
                                    GuessedFields& guessed) {
    std::vector<std::string> notes;
    FieldReport ignored; // Binding will meet the same problem, and report it.
    for (BufferSetup& buffer : setup.buffers)
        if (guessed.erase(newFileMark(buffer.name)) != 0 && !buffer.file.empty())
            ignored.attempt("", [&] { adopt(setup, buffer, wishFor(setup, program, buffer), folder, notes); });
    return notes;
}

} // namespace kpad
