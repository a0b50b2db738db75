#include "core/program/signatures.h"

#include "core/program/kernel_names.h"
#include "core/program/kernel_traits.h"

#include <fmt/format.h>

namespace kpad {
namespace {

Field fieldOf(const ptx::Variable& variable) {
    Field field{.typeName = fmt::format(".{}", nameOf(variable.type)), .size = sizeOf(variable.type)};
    const Number::Kind kind = isFloating(variable.type) ? Number::Kind::Real
                              : isSigned(variable.type) ? Number::Kind::Signed
                                                        : Number::Kind::Unsigned;
    for (const ElementTraits& traits : elementTypes()) {
        if (traits.kind == kind && traits.size == field.size && field.kind == Field::Kind::Opaque) {
            field.kind = Field::Kind::Scalar;
            field.scalar = traits.type;
            field.eitherSign = kind == Number::Kind::Unsigned;
        }
    }
    if (variable.size() == field.size && !variable.isArray)
        return field;
    return {.typeName = fmt::format("{}[{}]", field.typeName, variable.size() / field.size),
            .kind = Field::Kind::Array,
            .size = variable.size(),
            .children = {field}};
}

Kernel describeKernel(const ptx::Module& module, const ptx::Function& function) {
    Kernel kernel{.symbol = function.name,
                  .sharedBytes = staticSharedBytes(module, function),
                  .traits = kernelTraitsOf(module, function)};
    const auto offsets = ptx::packedOffsets(function.parameters);
    kernel.parameterBytes = offsets.back();
    for (std::size_t i = 0; i < function.parameters.size(); ++i) {
        Field& parameter = kernel.parameters.emplace_back(fieldOf(function.parameters[i]));
        parameter.name = fmt::format("arg{}", i);
        parameter.offset = offsets[i];
        const bool dereferenced =
            kernel.traits.readPointers.contains(offsets[i]) || kernel.traits.writtenPointers.contains(offsets[i]);
        if (const auto use = kernel.traits.samplers.find(offsets[i]); use != kernel.traits.samplers.end()) {
            parameter.handleKind = use->second.isSurface ? "surface" : "texture";
        } else if (dereferenced && parameter.kind == Field::Kind::Scalar) {
            parameter.kind = Field::Kind::Pointer;
            parameter.children = {Field{.typeName = "void"}};
        }
    }
    for (const auto& [directive, values] : function.tuning) {
        if (directive == "maxntid")
            kernel.maxThreads = volume(values);
        else if (directive == "reqntid")
            kernel.requiredBlock = values;
        // With __block_size__ the grid counts clusters, and so need not be a multiple of one.
        else if (directive == "reqnctapercluster" && volume(values) != 0 &&
                 !function.tuning.contains("blocksareclusters"))
            kernel.cluster = values;
    }
    return kernel;
}

} // namespace

void describeModule(const ptx::Module& module, Program& program) {
    std::vector<std::pair<int, const ptx::Function*>> kernelsByLine;
    for (const ptx::Function& function : module.functions)
        if (function.isKernel && function.isDefined)
            kernelsByLine.emplace_back(userLine(module, function.location, {}).line, &function);
    std::ranges::sort(kernelsByLine);
    for (const auto& [line, function] : kernelsByLine)
        program.kernels.push_back(describeKernel(module, *function));
    nameKernels(program.kernels);

    for (const ptx::Variable& variable : module.variables) {
        const bool isCompilers = variable.name.starts_with('$') || variable.name.starts_with("__");
        if (!isCompilers && (variable.space == ptx::Space::Global || variable.space == ptx::Space::Const))
            program.variables.push_back({plainName(variable.name), variable.name, fieldOf(variable)});
    }
}

bool applyDebugInfo(const DebugInfo& info, Program& program) {
    for (ModuleVariable& variable : program.variables)
        if (const auto found = info.variables.find(variable.symbol);
            found != info.variables.end() && found->second.size == variable.type.size)
            variable.type = found->second;

    bool complete = true;
    for (Kernel& kernel : program.kernels) {
        const auto found = info.parameters.find(kernel.symbol);
        if (found == info.parameters.end() || found->second.size() != kernel.parameters.size()) {
            complete = complete && kernel.parameters.empty();
            continue;
        }
        for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
            Field declared = found->second[i];
            Field& parameter = kernel.parameters[i];
            declared.offset = parameter.offset;
            if (declared.handleKind.empty() && declared.kind == Field::Kind::Scalar)
                declared.handleKind = parameter.handleKind;
            // The elements of a parameter pack share one name, and an unnamed parameter has none.
            if (declared.name.empty() || findNamed(kernel.parameters, declared.name))
                declared.name = parameter.name;
            if (declared.size <= parameter.size)
                parameter = std::move(declared);
        }
    }
    return complete;
}

} // namespace kpad
