#include "core/inspect/glossary.h"

#include "core/base/text.h"
#include "core/ptx/types.h"

#include <bit>
#include <charconv>

namespace kpad::inspect {
namespace {

/// "m16n8k16"
std::string meaningOfShape(std::string_view word) {
    const auto n = word.find('n');
    const auto k = std::min(word.find('k'), word.size());
    if (!word.starts_with('m') || n >= k || !parseCount(word.substr(1, n - 1)) ||
        !parseCount(word.substr(n + 1, k - n - 1)))
        return {};
    const std::string shape = fmt::format("a {} by {} matrix", word.substr(1, n - 1), word.substr(n + 1, k - n - 1));
    return k == word.size() ? shape : fmt::format("{}, from sums of {} products", shape, word.substr(k + 1));
}

/// "0f3F000000"
std::string meaningOfConstant(std::string_view word) {
    const bool isSingle = word.size() == 10 && word.starts_with("0f");
    std::uint64_t bits = 0;
    if ((!isSingle && !(word.size() == 18 && word.starts_with("0d"))) ||
        std::from_chars(word.data() + 2, word.data() + word.size(), bits, 16).ptr != word.data() + word.size())
        return {};
    return isSingle ? fmt::format("the float {}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                    : fmt::format("the double {}", std::bit_cast<double>(bits));
}

/// Where an instruction names several types, each is that of one operand.
std::string_view roleOfType(std::string_view opcode, std::size_t index, std::size_t count) {
    constexpr std::array<std::string_view, 4> kMatrices{"D holds ", "A holds ", "B holds ", "C holds "};
    if (count < 2)
        return "";
    if (opcode.ends_with("mma"))
        return count > 2 ? kMatrices.at(index % 4) : index == 0 ? kMatrices[0] : kMatrices[3];
    if (opcode == "dp4a" || opcode == "dp2a")
        return index == 0 ? "a's parts are signed as " : "b's parts are signed as ";
    if (index == 0)
        return "the result is ";
    return opcode == "tex" || opcode == "tld4" ? "each coordinate is " : "the source is ";
}

} // namespace

const Glossary& glossaryOf(Language language) {
    static const Glossary sass(
#include "sass_glossary.inc"
    );
    return language == Language::Ptx ? ptx::glossary() : sass;
}

std::vector<Gloss> explain(const Statement& statement, Language language) {
    const Glossary& glossary = glossaryOf(language);
    if (statement.isLabel())
        return {};
    const auto parts = split(statement.mnemonic, '.');
    const std::string_view opcode = parts.front();
    std::string summary = glossary.meaningOf(opcode);
    if (const std::string plain = glossary.meaningOf(opcode.substr(1));
        summary.empty() && opcode.starts_with('U') && !plain.empty())
        summary = plain + " It is done once for the warp, in uniform registers.";
    std::vector<Gloss> glosses{
        {std::string(opcode), summary.empty() ? "Kernelpad has no description of this." : summary}};
    if (statement.isPadding)
        return {{std::string(opcode), "Never runs: it fills out the end of the machine code."}};

    const auto isType = [&](std::string_view part) { return glossary.kindOf(fmt::format(".{}", part)) == "types"; };
    const auto types = static_cast<std::size_t>(std::ranges::count_if(parts, isType));
    std::size_t typesSeen = 0;
    for (const std::string_view part : std::span(parts).subspan(1)) {
        const std::string word = fmt::format(".{}", part);
        std::string meaning = glossary.meaningOf(word, opcode);
        if (isType(part))
            meaning.insert(0, roleOfType(opcode, typesSeen++, types));
        meaning = meaning.empty() ? meaningOfShape(part) : meaning;
        if (language == Language::Ptx || !meaning.empty())
            glosses.push_back({word, meaning});
    }
    if (const std::string guard = statement.text.substr(0, statement.text.find(' ')); guard.starts_with('@')) {
        const bool isNegated = guard.starts_with("@!");
        glosses.push_back(
            {guard, fmt::format("only in threads where {} is {}", guard.substr(isNegated ? 2 : 1), !isNegated)});
    }
    const std::string_view operands =
        std::string_view(statement.text)
            .substr(
                std::min(statement.text.find(statement.mnemonic) + statement.mnemonic.size(), statement.text.size()));
    for (const std::string_view word : wordsOf(operands)) {
        const std::string meaning =
            glossary.kindOf(word) == "operands" ? glossary.meaningOf(word) : meaningOfConstant(word);
        if (!meaning.empty() && std::ranges::count(glosses, word, &Gloss::word) == 0)
            glosses.push_back({std::string(word), meaning});
    }
    return glosses;
}

} // namespace kpad::inspect
