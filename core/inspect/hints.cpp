#include "core/inspect/hints.h"

#include "core/base/text.h"

#include <unordered_map>

namespace kpad::inspect {
namespace {

bool mentions(const Statement& statement, std::string_view text) {
    return statement.text.find(text) != std::string::npos;
}

/// Finds what one function has to say about a kernel that runs it.
class HintFinder {
public:
    HintFinder(const Kernel& kernel, const Routine& routine, std::vector<Hint>& hints)
        : m_kernel(kernel), m_routine(routine), m_hints(hints) {
        for (const Statement& statement : routine.statements)
            for (const std::string& name : statement.writes)
                m_writers[name].push_back(&statement);
    }

    void findSpills() {
        if (m_kernel.spillStoreBytes != 0)
            add("spill", m_routine.origin,
                fmt::format("{} registers are too few: {} bytes are spilled, and {} loaded back.\n"
                            "Keep fewer values alive, or loosen any cap on the registers.",
                            m_kernel.registers, m_kernel.spillStoreBytes, m_kernel.spillLoadBytes));
    }

    /// Only an index that is unknown at compile time shows an array: printf's arguments are in local memory too.
    void findLocalArrays() {
        if (m_kernel.localBytes == 0)
            return;
        const auto pointers = findLocalPointers();
        // The slow path of sinf and its kin has an array of its own, which appears only on the lines that call them.
        std::set<const Origin*> trigonometry;
        for (const Statement& statement : m_routine.statements)
            if (mentions(statement, "__cudart_i2opi"))
                trigonometry.insert(statement.origin);
        std::set<std::string> usersArrays;
        std::vector<std::pair<const Statement*, std::string>> indexed;
        for (const Statement& statement : m_routine.statements) {
            const auto pointer = statement.has("local") && (statement.opcode() == "ld" || statement.opcode() == "st") &&
                                         !statement.reads.empty()
                                     ? pointers.find(statement.reads.front())
                                     : pointers.end();
            if (pointer != pointers.end() && !trigonometry.contains(statement.origin))
                usersArrays.insert(pointer->second.array);
            if (pointer != pointers.end() && pointer->second.varies)
                indexed.emplace_back(&statement, pointer->second.array);
        }
        for (const auto& [statement, array] : indexed)
            if (usersArrays.contains(array))
                add("local-array", statement->origin,
                    "An array here is in local memory: its index is not a constant.\n"
                    "Unroll the loop with constant bounds, or use shared memory.");
    }

    void findDoubles() {
        constexpr std::array kArithmetic{"add",   "sub", "mul",  "fma", "mad", "div", "sqrt",
                                         "rsqrt", "rcp", "setp", "min", "max", "abs"};
        for (const Statement& statement : m_routine.statements) {
            if (!statement.has("f64") || !contains(kArithmetic, statement.opcode()))
                continue;
            const bool hasLiteral = mentions(statement, " 0d");
            const auto isWidened = [&](const std::string& name) {
                const Statement* writer = onlyWriter(name);
                return writer && writer->opcode() == "cvt" &&
                       (writer->mnemonic.ends_with(".f64.f32") ||
                        (hasLiteral &&
                         (writer->mnemonic.ends_with(".f64.s32") || writer->mnemonic.ends_with(".f64.u32"))));
            };
            if (std::ranges::any_of(statement.reads, isWidened))
                add("double", statement.origin,
                    "This is in double precision, though the kernel's data are not.\n"
                    "If that is not meant, write 0.5f and call the float functions.");
        }
    }

    void findDivisions() {
        for (const Statement& statement : m_routine.statements) {
            const bool isInteger = (statement.opcode() == "div" || statement.opcode() == "rem") &&
                                   !statement.has("f32") && !statement.has("f64");
            if (!isInteger || m_routine.blocks[statement.block].loops.empty())
                continue;
            const std::string divisor(wordsOf(statement.text).back());
            const Statement* writer = onlyWriter(divisor);
            const bool isConstant =
                writer && writer->opcode() == "mov" && isDigit(wordsOf(writer->text).back().front());
            if (contains(statement.reads, divisor) && !isConstant)
                add("division", originNear(statement),
                    "Integer division by a variable takes many instructions each time round.\n"
                    "Make the divisor a constant, or keep a counter that wraps.");
        }
    }

private:
    struct LocalPointer {
        std::string array; ///< Its offset in the frame.
        bool varies = false;
    };

    /// The two ways that the compiler makes of a 64-bit division have no line, but the test that picks one has.
    const Origin* originNear(const Statement& statement) const {
        const Statement* placed = &statement;
        while (!placed->origin && placed != m_routine.statements.data())
            --placed;
        return placed->origin;
    }

    const Statement* onlyWriter(const std::string& name) const {
        const auto found = m_writers.find(name);
        return found != m_writers.end() && found->second.size() == 1 ? found->second.front() : nullptr;
    }

    std::unordered_map<std::string, LocalPointer> findLocalPointers() const {
        std::unordered_map<std::string, LocalPointer> pointers;
        // Twice, for a pointer that is set in a block further down.
        for (int pass = 0; pass < 2; ++pass) {
            for (const Statement& statement : m_routine.statements) {
                if (statement.writes.size() != 1 ||
                    !contains(std::array{"add", "sub", "mov", "mad", "selp", "cvta"}, statement.opcode()))
                    continue;
                const auto base =
                    std::ranges::find_if(statement.reads, [&](const auto& name) { return pointers.contains(name); });
                const bool varies = statement.reads.size() > 1 || !onlyWriter(statement.writes[0]);
                if (contains(statement.reads, "%SPL") || contains(statement.reads, "%SP"))
                    pointers[statement.writes[0]] = {std::string(wordsOf(statement.text).back()), varies};
                else if (base != statement.reads.end())
                    pointers[statement.writes[0]] = {pointers[*base].array, varies || pointers[*base].varies};
            }
        }
        return pointers;
    }

    void add(const char* kind, const Origin* origin, std::string message) {
        const auto isSame = [&](const Hint& hint) {
            return hint.kind == kind && hint.kernelSymbol == m_kernel.symbol && hint.place == origin->lines.front();
        };
        if (origin && !origin->lines.empty() && std::ranges::none_of(m_hints, isSame))
            m_hints.push_back({kind, m_kernel.symbol, origin->lines.front(), std::move(message)});
    }

    const Kernel& m_kernel;
    const Routine& m_routine;
    std::vector<Hint>& m_hints;
    std::unordered_map<std::string_view, std::vector<const Statement*>> m_writers;
};

bool holdsDoubles(const Field& field) {
    return (field.kind == Field::Kind::Scalar && field.scalar == ElementType::F64) ||
           std::ranges::any_of(field.children, holdsDoubles);
}

} // namespace

std::vector<Hint> findHints(const Program& program, const Assembly& ptx) {
    std::vector<Hint> hints;
    if (std::string_view(ptx.raw).substr(0, 1000).find(", debug") != std::string_view::npos)
        return hints; // Nothing in a -G build is meant to be fast.
    for (const Kernel& kernel : program.kernels) {
        const auto routines = ptx.routinesOf(kernel.symbol);
        // The double sine has a table of its own.
        const bool hasTable = routines.front()->mentions.contains("__cudart_sin_cos_coeffs");
        const auto movesDouble = [hasTable](const Statement& statement) {
            return statement.has("f64") &&
                   (statement.has("global") || statement.has("shared") || statement.has("const")) &&
                   !(hasTable && statement.has("nc"));
        };
        const bool worksOnDoubles = std::ranges::any_of(kernel.parameters, holdsDoubles) ||
                                    std::ranges::any_of(routines.front()->statements, movesDouble);
        for (const Routine* routine : routines) {
            HintFinder finder(kernel, *routine, hints);
            if (routine == routines.front())
                finder.findSpills();
            finder.findLocalArrays();
            if (!worksOnDoubles)
                finder.findDoubles();
            finder.findDivisions();
        }
    }
    std::ranges::stable_sort(hints, {}, &Hint::place);
    return hints;
}

} // namespace kpad::inspect
