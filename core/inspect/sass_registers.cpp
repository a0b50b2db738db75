#include "core/inspect/sass_registers.h"

#include "core/base/text.h"

namespace kpad::inspect {
namespace {

bool isAmong(std::string_view word, std::string_view list) {
    return contains(split(list, ' '), word);
}

bool isPredicate(std::string_view operand) {
    operand.remove_prefix(operand.starts_with('U') ? 1 : 0);
    return operand.size() == 2 && operand[0] == 'P' && (isDigit(operand[1]) || operand[1] == 'T');
}

/// How many of the first operands are results.
std::size_t resultCount(const Statement& statement, const std::vector<std::string>& operands) {
    const std::string_view opcode = statement.opcode();
    if (operands.empty() || operands[0].find('[') != std::string::npos ||
        isAmong(opcode, "BRA BRX BRXU JMP JMX CALL RET EXIT BAR BSYNC BREAK WARPSYNC NANOSLEEP YIELD R2P"))
        return 0;
    if (opcode.ends_with("SETP") || opcode == "HSETP2" || opcode.ends_with("PLOP3") ||
        (isPredicate(operands[0]) && isAmong(opcode, "SHFL ATOM ATOMG LOP3 ULOP3 MATCH ELECT LDG")))
        return 2;
    if (opcode.ends_with("IMNMX") && isPredicate(operands[0]))
        return 3;
    if (opcode.starts_with("VOTE"))
        return operands.size() - 1;
    if (opcode.starts_with("TEX") || opcode.starts_with("TLD"))
        return isPredicate(operands[0]) ? 3 : 2;
    std::size_t count = 1;
    while (count < operands.size() && isPredicate(operands[count]) && !opcode.ends_with("P2R"))
        ++count; // Carries.
    return count;
}

bool is64(std::string_view type) {
    return type == "F64" || type == "S64" || type == "U64";
}

unsigned conversionWidth(const Statement& statement, bool isResult) {
    std::vector<std::string_view> types = split(statement.mnemonic, '.');
    const std::string_view opcode = types.front();
    if (opcode == "FRND")
        return std::ranges::any_of(types, is64) ? 2 : 1;
    if (opcode == "F2F") {
        std::erase_if(types, [](std::string_view type) { return !isAmong(type, "F16 BF16 F32 F64"); });
        return types.size() == 2 && is64(types[isResult ? 0 : 1]) ? 2 : 1;
    }
    const bool isFloat = (opcode == "I2F") == isResult;
    return (isFloat ? statement.has("F64") : statement.has("S64") || statement.has("U64")) ? 2 : 1;
}

/// For d, a, b and c, in registers of one thread.
unsigned matrixWidth(const Statement& statement, std::size_t position) {
    const auto parts = split(statement.mnemonic, '.');
    const auto shape = std::ranges::find_if(parts, [](std::string_view part) { return parseCount(part).has_value(); });
    if (shape == parts.end() || position > 3)
        return 1;
    const unsigned rows = shape->starts_with("16") ? 16 : 8;
    const auto depth = static_cast<unsigned>(parseCount(shape->substr(rows == 16 ? 3 : 2)).value_or(8));
    const bool isDouble = parts[0] == "DMMA";
    const unsigned inputBits = isDouble                                     ? 64
                               : statement.has("TF32")                      ? 32
                               : parts[0] == "HMMA"                         ? 16
                               : parts[0] == "BMMA"                         ? 1
                               : statement.has("S4") || statement.has("U4") ? 4
                                                                            : 8;
    const unsigned sumBits = isDouble ? 64 : shape + 1 != parts.end() && shape[1] == "F16" ? 16 : 32;
    const unsigned bits = position == 1   ? rows * depth * inputBits
                          : position == 2 ? 8 * depth * inputBits
                                          : rows * 8 * sumBits;
    return std::max(bits / (32 * 32), 1U);
}

/// For an operand outside brackets. `position` counts the operands that are not predicates.
unsigned widthOf(const Statement& statement, std::size_t position, bool isResult) {
    const std::string_view opcode = statement.opcode();
    if (isAmong(opcode, "HMMA IMMA DMMA BMMA QMMA"))
        return matrixWidth(statement, position);
    if (isAmong(opcode, "F2F I2F F2I FRND"))
        return conversionWidth(statement, isResult);
    if (isAmong(opcode, "DADD DMUL DFMA DSETP DMNMX RET CALL BRX LEPC") || (opcode == "CS2R" && !statement.has("32")))
        return 2;
    if (statement.has("WIDE"))
        return position == 0 || position == 3 ? 2 : 1;
    if (opcode.ends_with("IMAD") && statement.has("HI"))
        return position == 3 ? 2 : 1;
    if (opcode == "LDSM" || opcode == "STSM")
        return statement.has("4") ? 4 : statement.has("2") ? 2 : 1;
    if (statement.has("128"))
        return 4;
    return statement.has("64") ||
                   (opcode != "SHF" && opcode != "USHF" && std::ranges::any_of(split(statement.mnemonic, '.'), is64))
               ? 2
               : 1;
}

void addRegisters(std::string_view name, unsigned width, std::vector<std::string>& registers) {
    const std::string_view kind = name.substr(0, name.find_first_of("0123456789"));
    const std::uint64_t first = parseCount(name.substr(kind.size())).value_or(0);
    for (unsigned i = 0; i < (kind.ends_with('R') ? width : 1); ++i)
        registers.push_back(fmt::format("{}{}", kind, first + i));
}

} // namespace

bool isSassRegister(std::string_view word) {
    word.remove_prefix(word.starts_with('U') ? 1 : 0);
    return word.size() > 1 && (word[0] == 'R' || word[0] == 'P' || word[0] == 'B') && parseCount(word.substr(1));
}

void describeSassOperands(Statement& statement) {
    std::string_view rest = statement.text;
    const auto takeWord = [&] {
        const std::string_view word = rest.substr(0, rest.find(' '));
        rest = trim(rest.substr(word.size()));
        return word;
    };
    const std::string_view guard = rest.starts_with('@') ? takeWord() : "";
    statement.isConditional = !guard.empty();
    statement.mnemonic = takeWord();
    const std::vector<std::string> operands = splitList(rest.substr(0, std::min(rest.find("(*"), rest.find('`'))));
    const std::size_t results = resultCount(statement, operands);
    for (std::size_t i = 0, position = 0; i < operands.size(); ++i) {
        const std::string_view operand = operands[i];
        const bool isAddress = operand.find('[') != std::string_view::npos;
        for (const std::string_view word : wordsOf(operand)) {
            if (!isSassRegister(word))
                continue;
            const auto at = static_cast<std::size_t>(word.data() - operand.data());
            const bool isPair = operand.substr(at + word.size()).starts_with(".64") ||
                                operand.substr(0, at).ends_with("desc[") ||
                                (statement.has("E") && !operand.substr(at + word.size()).starts_with(".U32") &&
                                 statement.opcode() != "LDGSTS");
            addRegisters(word, isAddress ? (isPair ? 2 : 1) : widthOf(statement, position, i < results),
                         i < results && !isAddress ? statement.writes : statement.reads);
        }
        position += isPredicate(operand.substr(operand.starts_with('!') ? 1 : 0)) ? 0 : 1;
    }
    for (const std::string_view word : wordsOf(guard))
        if (isSassRegister(word))
            statement.reads.emplace_back(word);
}

} // namespace kpad::inspect
