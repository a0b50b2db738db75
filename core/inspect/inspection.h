#pragma once

#include "core/inspect/diff.h"
#include "core/inspect/hints.h"
#include "core/inspect/resources.h"

#include <mutex>

namespace kpad::inspect {

/// A program that compiled, with its listings. Each is read when it is first asked for, which takes time; any thread
/// may ask. It must be owned by a shared pointer.
class Inspection : public std::enable_shared_from_this<Inspection> {
public:
    explicit Inspection(std::shared_ptr<const Program> program) : m_program(std::move(program)) {}

    const Program& program() const { return *m_program; }
    /// Throws, for SASS, if there is no nvdisasm or no machine code.
    std::shared_ptr<const Assembly> assembly(Language language) const;
    /// Those of one kernel, or with no symbol of all, each line's once.
    std::vector<Hint> hints(const std::string& kernelSymbol) const;

    /// The kernel here that stands for one of another program: by its symbol, by its name, or as the only one.
    const Kernel* counterpart(const Kernel& other) const;

private:
    std::shared_ptr<const Program> m_program;
    mutable std::array<std::mutex, 2> m_mutexes;
    mutable std::array<std::unique_ptr<Assembly>, 2> m_assemblies; ///< By language.
};

/// With no kernel, or one that `before` has no counterpart of, all that is in `before` is compared.
Listing diffOf(const Inspection& before, const Inspection& after, const Kernel* kernel, Language language,
               std::size_t context);

/// A kernel's figures, each with its change since an earlier compile.
struct KernelFigures {
    Figures resources;
    Figures ptxMix;
    Figures sassMix; ///< Empty unless asked for.
};

KernelFigures figuresOf(const Inspection& inspection, const Kernel& kernel, const Inspection* earlier, bool withSass);

} // namespace kpad::inspect
