#pragma once

#include "core/engine/decoder.h"

#include <unordered_map>

namespace kpad::engine {

/// Resolves the names in one function, and gives out its registers and its stack.
class RoutineBuilder {
public:
    /// Something that has an address.
    struct Location {
        ptx::Space space; ///< A function's .param variables are Local.
        RegisterId base;  ///< A 64-bit preset, or kNoRegister.
        std::uint64_t offset;
        std::uint64_t size;
    };

    RoutineBuilder(KernelDecoder& decoder, const ptx::Function& function);

    KernelDecoder& decoder() { return m_decoder; }
    const ptx::Function& function() const { return m_function; }
    Routine& routine() { return m_routine; }

    RegisterId newRegister(bool isWide);
    RegisterId preset(bool isWide, Preset::Scope scope, Affine (*value)(const Preset::Inputs&),
                      std::uint64_t argument = 0);
    RegisterId constant(std::uint64_t value, bool isWide);
    RegisterId stackBase();
    StackSlot newStackSlot(std::uint64_t size, std::uint64_t alignment);

    /// kNoRegister if the name is no declared register. A vector's element is named as "v.x"; a .b128 has the halves
    /// "r.x" and "r.y".
    RegisterId findRegister(const std::string& name, int scope);
    /// The elements of a vector or .b128 register; 1 for anything else.
    unsigned widthOf(const std::string& name, int scope) const;
    std::optional<ptx::Type> typeOf(const std::string& name, int scope) const;
    std::optional<Location> findLocation(const std::string& name, int scope);
    const ptx::Label* findLabel(const std::string& name, int scope) const;

private:
    const ptx::Variable* findDeclared(const std::string& name, int scope) const;

    template <class T>
    using ByScope = std::vector<std::unordered_map<std::string, const T*>>;

    KernelDecoder& m_decoder;
    const ptx::Function& m_function;
    Routine m_routine;
    ByScope<ptx::Variable> m_declared;
    ByScope<ptx::Variable> m_registerRanges;
    ByScope<ptx::Label> m_labels;
    std::map<std::pair<const ptx::Variable*, std::string>, RegisterId> m_registers;
    std::map<std::tuple<std::uintptr_t, std::uint64_t, bool>, RegisterId> m_presets;
    std::map<const ptx::Variable*, std::uint64_t> m_offsets; ///< In the stack frame, or in a kernel's parameters.
};

} // namespace kpad::engine
