#include "core/base/text.h"
#include "core/inspect/assembly.h"
#include "core/program/kernel_names.h"
#include "core/ptx/lexer.h"
#include "core/ptx/parser.h"

#include <fmt/ranges.h>
#include <unordered_map>

namespace kpad::inspect {
namespace {

using ptx::Operand;

/// Whether an instruction's first operand, if that is no address, is a result.
bool hasResult(const ptx::Instruction& instruction) {
    constexpr std::array kWithout{"bra", "brx", "nanosleep", "stackrestore", "setmaxnreg", "pmevent"};
    if (instruction.opcode == "bar" || instruction.opcode == "barrier")
        return contains(instruction.modifiers, "red");
    if (instruction.opcode == "call")
        return instruction.operands.front().kind == Operand::Kind::List;
    return !contains(kWithout, instruction.opcode) && !contains(instruction.modifiers, "dealloc");
}

/// "tile" for a variable of a function, whose symbol spells out the function too.
std::string shortName(const std::string& symbol) {
    constexpr std::size_t kLongest = 80;
    std::string name = demangle(symbol);
    const auto local = name.rfind(")::");
    name = symbol.starts_with("_ZZ") && local != std::string::npos ? name.substr(local + 3) : plainName(symbol);
    return name.size() > kLongest ? name.substr(0, name.find('<')) + kUnreadArguments : name;
}

std::string declarationOf(const ptx::Variable& variable) {
    constexpr std::size_t kLongestShown = 32;
    const std::string_view bytes(reinterpret_cast<const char*>(variable.initial.data()), variable.initial.size());
    const bool isText = variable.name.starts_with("$str");
    std::string value;
    for (const char c : bytes.substr(0, isText ? bytes.find('\0') : kLongestShown))
        value += isText && c >= ' ' ? std::string(1, c)
                                    : fmt::format("{}{:02x}", isText ? "\\x" : "", static_cast<unsigned char>(c));
    if (isText)
        return fmt::format("string \"{}\"", value);
    return fmt::format("{}: {} bytes{}{}{}", shortName(variable.name), variable.size(), value.empty() ? "" : " = ",
                       value, bytes.size() > kLongestShown ? fmt::format("... (digest {:x})", stableHash(bytes)) : "");
}

void addDeclarations(const ptx::Module& module, const ptx::Function& function, Routine& routine) {
    for (const auto& [directive, values] : function.tuning)
        routine.declarations.push_back(fmt::format(".{} {}", directive, fmt::join(values, ", ")));
    for (const auto* variables : {&module.variables, &function.variables})
        for (const ptx::Variable& variable : *variables)
            if (variable.space != ptx::Space::Param && variable.space != ptx::Space::Local &&
                routine.mentions.contains(variable.name))
                routine.declarations.push_back(declarationOf(variable));
}

class FunctionReader {
public:
    FunctionReader(const ptx::Function& function, const Program& program,
                   const std::function<const Origin*(int, int)>& originAt)
        : m_function(function), m_text(program.code.ptx), m_originAt(originAt),
          m_routine{function.name, titleOf(function.name, program), function.isKernel,
                    originAt(function.location, function.ptxLine)} {
        const auto kernel = std::ranges::find(program.kernels, function.name, &Kernel::symbol);
        const bool hasNames = kernel != program.kernels.end() && !program.compiler.empty();
        for (std::size_t i = 0; i < function.parameters.size(); ++i)
            if (const std::string& name = function.parameters[i].name; hasNames || name.starts_with("_Z"))
                m_shownNames[name] = hasNames ? kernel->parameters[i].name : fmt::format("arg{}", i);
        for (const auto* variables : {&function.variables, &function.parameters, &function.results})
            for (const ptx::Variable& variable : *variables)
                if (variable.space == ptx::Space::Register)
                    m_registers.insert(variable.name);
    }

    Routine read() {
        std::vector<const ptx::Instruction*> sources;
        auto label = m_function.labels.begin();
        for (std::size_t i = 0; i <= m_function.instructions.size(); ++i) {
            for (; label != m_function.labels.end() && label->instruction == i; ++label) {
                m_labels[{label->scope, label->name}] = {&*label, m_routine.statements.size()};
                m_routine.statements.push_back(
                    {.text = label->name + ":", .firstLine = label->ptxLine, .lastLine = label->ptxLine});
                sources.push_back(nullptr);
            }
            if (i < m_function.instructions.size()) {
                m_routine.statements.push_back(statementOf(m_function.instructions[i]));
                sources.push_back(&m_function.instructions[i]);
            }
        }
        for (std::size_t i = 0; i < sources.size(); ++i)
            if (Statement& statement = m_routine.statements[i]; statement.flow == Statement::Flow::Branch)
                addTargets(sources[i]->operands.back().name, sources[i]->scope, statement, true);
        traceFlow(m_routine);
        return std::move(m_routine);
    }

private:
    Statement statementOf(const ptx::Instruction& instruction) {
        const std::string_view written = m_text.substr(instruction.begin, instruction.end - instruction.begin);
        Statement statement{.text = readable(written),
                            .mnemonic = instruction.mnemonic(),
                            .isConditional = instruction.guard.has_value(),
                            .origin = m_originAt(instruction.location, instruction.ptxLine),
                            .firstLine = instruction.ptxLine,
                            .lastLine = instruction.ptxLine + static_cast<int>(std::ranges::count(written, '\n'))};
        for (const Operand& operand : instruction.operands) {
            const bool isResult = &operand == instruction.operands.data() && operand.kind != Operand::Kind::Address &&
                                  hasResult(instruction);
            collect(operand, isResult ? statement.writes : statement.reads);
        }
        if (instruction.opcode == "wgmma") // It adds to its result.
            statement.reads.insert(statement.reads.end(), statement.writes.begin(), statement.writes.end());
        if (instruction.opcode == "call" && !instruction.operands.empty()) {
            const auto callee = std::ranges::find(instruction.operands, Operand::Kind::Name, &Operand::kind);
            m_routine.callsThroughPointer =
                m_routine.callsThroughPointer || (callee != instruction.operands.end() && isRegister(callee->name));
        }
        if (instruction.guard)
            collect(*instruction.guard, statement.reads);
        if ((instruction.opcode == "bra" || instruction.opcode == "brx") && !instruction.operands.empty())
            statement.flow = Statement::Flow::Branch;
        else if (contains(std::array{"ret", "exit", "trap"}, instruction.opcode))
            statement.flow = Statement::Flow::Leave;
        return statement;
    }

    bool isRegister(const std::string& name) const {
        const std::string stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        return m_registers.contains(name) || (stem != name && m_registers.contains(stem));
    }

    void collect(const Operand& operand, std::vector<std::string>& registers) {
        if (std::string name = operand.name.substr(0, operand.name.find('.')); isRegister(name))
            registers.push_back(std::move(name));
        else if (!name.empty())
            m_routine.mentions.insert(operand.name);
        for (const Operand& element : operand.elements)
            collect(element, registers);
    }

    void addTargets(const std::string& name, int scope, Statement& branch, bool mayBeTable) const {
        for (int outer = scope; outer >= 0; outer = m_function.scopeParents[static_cast<std::size_t>(outer)]) {
            const auto found = m_labels.find({outer, name});
            if (found == m_labels.end())
                continue;
            const auto& [label, index] = found->second;
            if (label->branchTargets.empty() || !mayBeTable)
                branch.targets.push_back(index);
            else
                for (const std::string& target : label->branchTargets)
                    addTargets(target, scope, branch, false);
            return;
        }
    }

    std::string readable(std::string_view written) {
        std::string text;
        ptx::Lexer lexer(written);
        const char* previousEnd = written.data();
        for (ptx::Token token = lexer.next(); token.kind != ptx::Token::Kind::End; token = lexer.next()) {
            if (token.kind == ptx::Token::Kind::Comment)
                continue;
            const bool isTight = token.text == "," || token.text == ")" || token.text == "}" || text.ends_with('(') ||
                                 text.ends_with('{');
            if (text.ends_with(',') || (token.text.data() != previousEnd && !isTight))
                text += ' ';
            text += shown(token.text);
            previousEnd = token.text.data() + token.text.size();
        }
        return text;
    }

    std::string_view shown(std::string_view word) {
        if (word.starts_with("__local_depot"))
            return "__local_depot";
        if (const auto known = m_shownNames.find(word); known != m_shownNames.end())
            return known->second;
        return word.starts_with("_Z") ? m_shownNames.emplace(word, shortName(std::string(word))).first->second : word;
    }

    const ptx::Function& m_function;
    std::string_view m_text;
    const std::function<const Origin*(int, int)>& m_originAt;
    Routine m_routine;
    std::set<std::string> m_registers;
    std::map<std::string, std::string, std::less<>> m_shownNames;
    std::map<std::pair<int, std::string>, std::pair<const ptx::Label*, std::size_t>> m_labels; ///< By scope and name.
};

} // namespace

void readPtx(const Program& program, Assembly& assembly) {
    const ptx::Module module = ptx::parse(program.code.ptx);
    assembly.raw = program.code.ptx;
    std::unordered_map<int, const Origin*> known;
    const std::function originAt = [&](int location, int ptxLine) -> const Origin* {
        if (program.compiler.empty())
            return assembly.intern({{program.code.sourcePath, ptxLine}}, program);
        const auto [entry, isNew] = known.try_emplace(location);
        std::vector<SourceLine> chain;
        for (int at = location; isNew && at >= 0; at = module.locations[static_cast<std::size_t>(at)].inlinedAt) {
            const ptx::Location& place = module.locations[static_cast<std::size_t>(at)];
            if (const auto file = module.files.find(place.file); file != module.files.end())
                chain.push_back({file->second, place.line});
        }
        if (isNew)
            entry->second = assembly.intern(chain, program);
        return entry->second;
    };
    for (const ptx::Function& function : module.functions) {
        if (function.isDefined)
            addDeclarations(module, function,
                            assembly.routines.emplace_back(FunctionReader(function, program, originAt).read()));
        for (const ptx::Instruction& instruction : function.instructions)
            if (instruction.opcode == "mov" && instruction.operands.size() == 2 &&
                !instruction.operands[1].name.starts_with('%'))
                assembly.addressTaken.insert(instruction.operands[1].name);
    }
    for (const ptx::Variable& variable : module.variables) {
        if (variable.space == ptx::Space::Const)
            assembly.constantBytes[variable.name] = variable.size();
        for (const ptx::Relocation& relocation : variable.relocations)
            assembly.addressTaken.insert(relocation.target);
    }
}

} // namespace kpad::inspect
