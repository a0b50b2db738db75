#include "core/base/text.h"
#include "core/compile/nvrtc_text.h"
#include "core/inspect/assembly.h"
#include "core/inspect/sass_registers.h"

namespace kpad::inspect {
namespace {

constexpr auto kNowhere = std::string_view::npos;

/// nvdisasm doubles a backslash, and writes each byte beyond ASCII as three octal digits after one.
std::string fileNamed(std::string_view escaped) {
    std::string name;
    for (std::size_t i = 0; i < escaped.size(); ++i) {
        const bool isEscape = escaped[i] == '\\' && i + 1 < escaped.size();
        i += isEscape ? 1 : 0;
        if (isEscape && isDigit(escaped[i])) {
            name += static_cast<char>(std::stoi("0" + std::string(escaped.substr(i, 3)), nullptr, 8));
            i += 2;
        } else {
            name += escaped.substr(i, 1);
        }
    }
    return withoutAliases(name);
}

/// Reads the first place of `//## File "a.cu", line 2 inlined at ...`; the next line gives the second.
SourceLine placeIn(std::string_view line) {
    constexpr std::string_view kBetween = "\", line ";
    const auto open = line.find('"');
    const auto close = line.find(kBetween);
    if (open == kNowhere || close == kNowhere || close <= open)
        return {};
    const std::string_view rest = line.substr(close + kBetween.size());
    return {fileNamed(line.substr(open + 1, close - open - 1)),
            static_cast<int>(parseCount(rest.substr(0, rest.find(' '))).value_or(0))};
}

/// A function that ptxas has copied into a kernel is called $kernel$function.
std::string ownSymbol(std::string_view symbol) {
    return std::string(symbol.substr(symbol.rfind('$') + 1));
}

class SassReader {
public:
    SassReader(const Program& program, Assembly& assembly) : m_program(program), m_assembly(assembly) {}

    void read() {
        for (const std::string_view raw : split(m_assembly.raw, '\n')) {
            const std::string_view line = trim(raw);
            ++m_line;
            if (line.starts_with("//## File"))
                m_chain.push_back(placeIn(line));
            else if (line.starts_with(".type") && line.ends_with(",@function"))
                m_functions.emplace(trim(line.substr(5, line.rfind(',') - 5)));
            else if (line.ends_with(':') && !line.starts_with('/'))
                readLabel(line.substr(0, line.size() - 1));
            else if (line.starts_with("/*") && line.find("*/") != kNowhere && !m_assembly.routines.empty())
                readInstruction(line);
        }
        std::ranges::for_each(m_assembly.routines, finish);
    }

private:
    void readLabel(std::string_view name) {
        if (const std::string symbol(name); m_functions.contains(symbol)) {
            const bool isKernel = std::ranges::count(m_program.kernels, symbol, &Kernel::symbol) != 0;
            // Whatever follows a kernel in its section is there for it.
            if (symbol.starts_with('$') && !m_assembly.routines.empty())
                m_assembly.routines[m_owner].mentions.insert(symbol);
            else
                m_owner = m_assembly.routines.size();
            if (!symbol.starts_with('$'))
                m_assembly.addressTaken.insert(symbol);
            m_assembly.routines.push_back({symbol, titleOf(ownSymbol(symbol), m_program), isKernel});
            m_origin = nullptr;
        } else if (name.starts_with(".L") && !m_assembly.routines.empty()) {
            m_assembly.routines.back().statements.push_back(
                {.text = symbol + ":", .firstLine = m_line, .lastLine = m_line});
        }
    }

    void readInstruction(std::string_view line) {
        if (!m_chain.empty())
            m_origin = m_assembly.intern(std::exchange(m_chain, {}), m_program);
        Routine& routine = m_assembly.routines.back();
        const auto close = line.find("*/");
        std::string_view text = trim(line.substr(close + 2));
        text = trim(text.substr(0, text.rfind(';')));
        Statement statement{.address = std::string(line.substr(2, close - 2)),
                            .origin = m_origin,
                            .firstLine = m_line,
                            .lastLine = m_line};
        for (const std::string_view word : split(text, ' '))
            if (!word.empty())
                statement.text.append(statement.text.empty() ? "" : " ").append(word);
        describeSassOperands(statement);
        if (statement.mnemonic.empty())
            return;
        if (const auto open = statement.text.find("`("); open != kNowhere && statement.text[open + 2] != '.') {
            const std::size_t length = statement.text.find(')', open) - open - 2;
            const std::string symbol = statement.text.substr(open + 2, length);
            if (statement.opcode() != "RET")
                routine.mentions.insert(symbol);
            statement.text.replace(open + 2, length, shortened(titleOf(ownSymbol(symbol), m_program)));
        } else if (statement.opcode() == "CALL" && open == kNowhere) {
            routine.callsThroughPointer =
                routine.callsThroughPointer || m_program.code.ptx.find(".callprototype") != kNowhere;
        }
        for (auto at = text.find("32@"); at != kNowhere; at = text.find("32@", at + 1))
            routine.mentions.emplace(text.substr(at + 6, text.find(')', at) - at - 6));
        routine.statements.push_back(std::move(statement));
    }

    static std::string shortened(const std::string& title) { return title.substr(0, title.find_first_of("(<")); }

    static void finish(Routine& routine) {
        std::vector<Statement>& statements = routine.statements;
        if (!statements.empty() && statements.back().isLabel())
            statements.pop_back(); // It only marks the section's end.
        std::map<std::string_view, std::size_t> labels;
        for (std::size_t i = 0; i < statements.size(); ++i)
            if (const std::string_view text = statements[i].text; statements[i].isLabel())
                labels[text.substr(1, text.size() - 2)] = i;
        for (Statement& statement : statements) {
            if (statement.isLabel())
                continue;
            for (const std::string_view word :
                 statement.text.find(".L") == kNowhere ? std::vector<std::string_view>() : wordsOf(statement.text))
                if (const auto label = labels.find(word); label != labels.end())
                    statement.targets.push_back(label->second);
            // A call to a label of its own is a jump: either on to the next line, or a long one with no way back.
            const bool jumps = contains(std::array{"BRA", "BRX", "BRXU", "JMP", "JMX", "JMXU"}, statement.opcode()) ||
                               (statement.opcode() == "CALL" && !statement.targets.empty());
            if (jumps) {
                statement.flow = Statement::Flow::Branch;
                statement.isConditional =
                    statement.isConditional ||
                    (statement.opcode() == "BRA" &&
                     (!statement.reads.empty() || statement.has("DIV") || statement.has("CONV"))) ||
                    (statement.opcode() == "CALL" && !statement.has("NOINC"));
            } else if (contains(std::array{"EXIT", "RET", "KILL"}, statement.opcode())) {
                statement.flow = Statement::Flow::Leave;
                statement.isConditional =
                    statement.isConditional || (statement.opcode() == "EXIT" && !statement.reads.empty());
            }
        }
        traceFlow(routine);
        for (auto last = statements.rbegin(); last != statements.rend() && !routine.blocks[last->block].isReachable &&
                                              (last->isLabel() || last->opcode() == "NOP" || last->opcode() == "BRA");
             ++last) {
            last->isPadding = true;
            last->origin = nullptr;
        }
    }

    const Program& m_program;
    Assembly& m_assembly;
    std::set<std::string> m_functions;
    std::vector<SourceLine> m_chain;
    const Origin* m_origin = nullptr;
    std::size_t m_owner = 0;
    int m_line = 0;
};

} // namespace

void readSass(std::string listing, const Program& program, Assembly& assembly) {
    assembly.language = Language::Sass;
    assembly.raw = std::move(listing);
    SassReader(program, assembly).read();
}

} // namespace kpad::inspect
