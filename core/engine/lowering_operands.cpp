#include "core/engine/lowering.h"

#include <fmt/format.h>

namespace kpad::engine {

using ptx::Operand;
using ptx::Type;

RegisterId Lowering::source(const Operand& operand, Type type) {
    if (operand.kind == Operand::Kind::Number)
        return constant(type == Type::Pred ? toLane(operand.literal.bits != 0) : operand.literal.as(type), type);
    if (operand.kind != Operand::Kind::Name || (operand.negated && type != Type::Pred))
        refuse("an operand has the wrong form");
    const RegisterId value = named(operand, type);
    // A load, store or conversion may name a register that is wider than its type.
    if (!isWide(value) && sizeOf(type) == 8)
        refuse(fmt::format("{} is narrower than its type", operand.name));
    if (operand.negated)
        return compute("not.pred", {value});
    return resize(value, sizeOf(type) == 8, type);
}

RegisterId Lowering::named(const Operand& operand, Type type) {
    RegisterId value = m_builder.findRegister(operand.name, m_instruction->scope);
    std::uint64_t offset = operand.literal.bits;
    if (value == kNoRegister)
        value = specialRegister(*this, operand.name);
    if (value == kNoRegister) {
        const auto location = m_builder.findLocation(operand.name, m_instruction->scope);
        if (!location)
            refuse(fmt::format("{} is not defined, or is not known to the engine", operand.name));
        offset += location->offset;
        value = location->base;
        if (value == kNoRegister)
            return constant(offset, type);
    }
    if (offset == 0)
        return value;
    return isWide(value) ? compute("add.u64", {value, constant(offset, Type::U64)})
                         : compute("add.u32", {value, constant(offset)});
}

RegisterId Lowering::destination(const Operand& operand, Type type) {
    if (operand.name == "_")
        return temporary(type);
    const RegisterId target =
        operand.kind == Operand::Kind::Name ? m_builder.findRegister(operand.name, m_instruction->scope) : kNoRegister;
    if (target == kNoRegister)
        refuse("its destination is no register");
    if (isWide(target) == (sizeOf(type) == 8))
        return target;
    return m_pendingWrites.emplace_back(PendingWrite{target, temporary(type), type}).from;
}

std::vector<Operand> Lowering::elements(const Operand& operand) {
    if (operand.kind == Operand::Kind::Vector || operand.kind == Operand::Kind::Pair) {
        if (operand.elements.empty())
            refuse("an operand is empty");
        return operand.elements;
    }
    const unsigned width = std::min(m_builder.widthOf(operand.name, m_instruction->scope), 4U);
    std::vector<Operand> parts(width, operand);
    for (unsigned i = 0; width > 1 && i < width; ++i)
        parts[i].name += {'.', "xyzw"[i]};
    return parts;
}

Registers Lowering::sources(std::size_t index, Type type) {
    Registers result;
    for (const Operand& part : elements(operand(index)))
        result.push_back(source(part, type));
    return result;
}

Registers Lowering::destinations(std::size_t index, Type type) {
    Registers result;
    for (const Operand& part : elements(operand(index)))
        result.push_back(destination(part, type));
    return result;
}

std::uint64_t Lowering::immediate(std::size_t index) const {
    if (operand(index).kind != Operand::Kind::Number)
        refuse("an operand must be a constant");
    return operand(index).literal.bits;
}

std::uint32_t Lowering::target(const std::string& label) const {
    const ptx::Label* found = m_builder.findLabel(label, m_instruction->scope);
    if (!found)
        refuse(fmt::format("there is no label {}", label));
    return static_cast<std::uint32_t>(found->instruction);
}

Lowering::Address Lowering::address(std::size_t index, ptx::Space space) {
    if (operand(index).kind != Operand::Kind::Address || operand(index).elements.size() != 1)
        refuse("an address must stand in brackets");
    const Operand& inner = operand(index).elements.front();
    Address result{m_builder.findRegister(inner.name, m_instruction->scope), {.offset = inner.literal.bits}};
    if (result.base == kNoRegister && inner.kind != Operand::Kind::Number) {
        const auto location = m_builder.findLocation(inner.name, m_instruction->scope);
        if (!location)
            refuse(fmt::format("{} is not defined", inner.name));
        result.base = location->base;
        result.addressing.offset += location->offset;
        space = location->space;
    } else if (space == ptx::Space::Param && !m_builder.function().isKernel) {
        space = ptx::Space::Local;
    }
    if (result.base == kNoRegister)
        result.base = constant(0, Type::U64);
    // The windows have 32-bit addresses, whatever the width of the register.
    result.addressing.space = space;
    result.addressing.window = windowOf(space);
    if (result.addressing.window != 0 || !isWide(result.base))
        result.addressing.mask = UINT32_MAX;
    return result;
}

RegisterId Lowering::genericAddress(std::size_t index, ptx::Space space) {
    const auto [base, addressing] = address(index, space);
    const RegisterId sum = compute("add.u64", {resize(base, true, Type::U32), constant(addressing.offset, Type::U64)});
    if (addressing.mask == UINT64_MAX)
        return sum;
    return compute("add.u64",
                   {resize(resize(sum, false, Type::U32), true, Type::U32), constant(addressing.window, Type::U64)});
}

} // namespace kpad::engine
