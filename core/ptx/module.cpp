#include "core/ptx/module.h"

#include <bit>

namespace kpad::ptx {

std::uint64_t Literal::as(Type type) const {
    if (kind == Kind::Double && type == Type::F32)
        return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
    if (kind == Kind::Single && type == Type::F64)
        return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    if (kind == Kind::Integer && (type == Type::F32 || type == Type::F64))
        return Literal{Kind::Double, std::bit_cast<std::uint64_t>(static_cast<double>(static_cast<std::int64_t>(bits)))}
            .as(type);
    if (type == Type::Pred)
        return bits != 0 ? 1 : 0;
    return bits;
}

std::string Instruction::mnemonic() const {
    std::string text = opcode;
    for (const std::string& modifier : modifiers)
        text.append(".").append(modifier);
    return text;
}

std::vector<std::uint64_t> packedOffsets(const std::vector<Variable>& variables) {
    std::vector<std::uint64_t> offsets;
    std::uint64_t end = 0;
    for (const Variable& variable : variables) {
        offsets.push_back(roundUp(end, variable.alignment));
        end = offsets.back() + variable.size();
    }
    offsets.push_back(end);
    return offsets;
}

bool isUsersFile(const std::string& file, const std::vector<std::string>& toolkitFolders) {
    const auto holdsFile = [&](const std::string& folder) { return file.starts_with(folder + "/"); };
    return !file.ends_with("__nv_nvrtc_builtin_header.h") && !file.ends_with("supplied-headers") &&
           std::ranges::none_of(toolkitFolders, holdsFile);
}

SourceLine userLine(const Module& module, int location, const std::vector<std::string>& toolkitFolders) {
    while (location >= 0) {
        const Location& place = module.locations[static_cast<std::size_t>(location)];
        const auto file = module.files.find(place.file);
        if (file != module.files.end() && isUsersFile(file->second, toolkitFolders))
            return {file->second, place.line};
        location = place.inlinedAt;
    }
    return {};
}

} // namespace kpad::ptx
