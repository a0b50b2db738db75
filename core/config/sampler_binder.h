#pragma once

#include "core/config/plan.h"
#include "core/config/value.h"
#include "core/program/program.h"

namespace kpad {

/// The settings of a texture or a surface that a launch file may give, after the key that names its buffer.
struct SamplerKey {
    std::string name;
    std::vector<std::string> choices; ///< The first is the default.
    std::string help;
};

std::span<const SamplerKey> samplerKeys(bool isSurface);

/// "texture" or "surface" if the parameter's type or its value says that it is one, and otherwise empty.
std::string samplerKind(const Field& type, const Value& value);
/// The name of its buffer.
std::string sampledBuffer(const Field& type, const Value& value);

/// `use` is what the kernel's code shows, if anything. A setting that is not given follows the host code. Throws
/// where that is not plain, and for settings that a GPU would refuse.
Sampler bindSampler(const Field& type, const Value& value, const ArrayForm& form, const SamplerUse* use);
/// Throws if one of a launch's surfaces shares its buffer with an argument whose writes a GPU would lose.
void requireUnsharedSurfaces(const std::vector<BufferUse>& uses, std::span<const PlannedBuffer> buffers);
/// "64×64 of f32×1", and the modes that are not the plainest.
std::string describeSampler(const Sampler& sampler);

} // namespace kpad
