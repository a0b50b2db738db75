#pragma once

#include "tests/core/engine/direct_run.h"

namespace kpad::test {

/// "a{b,c}{,d}" is ab, abd, ac and acd.
std::vector<std::string> expandBraces(const std::string& pattern);

/// Builds a kernel that applies instructions to edge values and to seeded random ones. tests/data/instructions.txt
/// describes how they are written.
class InstructionProbe {
public:
    static constexpr std::uint32_t kThreads = 2048;

    explicit InstructionProbe(const std::vector<std::string>& instructions);

    const DirectLaunch& launch() const { return m_launch; }
    /// A line for each instruction whose results differ, with the first such operands.
    std::string describeDifferences(const Bytes& got, const Bytes& want) const;

private:
    struct Row {
        std::string instruction;
        std::vector<std::size_t> inputs;
    };

    std::string declare(std::string_view operand, std::size_t position, bool isResult, Row& row, std::string& before,
                        std::string& after);
    std::size_t columnFor(char code, std::size_t position);

    DirectLaunch m_launch;
    std::map<std::pair<char, std::size_t>, std::size_t> m_columns;
    std::vector<Row> m_rows; ///< One for each result register.
    std::size_t m_registers = 0;
};

} // namespace kpad::test
