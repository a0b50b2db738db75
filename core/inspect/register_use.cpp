#include "core/inspect/register_use.h"

#include "core/base/text.h"

namespace kpad::inspect {
namespace {

/// Whether `registers` has `name` in a run of numbers that starts with `word`.
bool covers(const std::vector<std::string>& registers, const std::vector<std::string_view>& written,
            std::string_view word, const std::string& name) {
    for (auto first = std::ranges::find(registers, word); first != registers.end();
         first = std::find(first + 1, registers.end(), word)) {
        const std::string_view kind = word.substr(0, word.find_first_of("0123456789"));
        std::uint64_t number = parseCount(word.substr(kind.size())).value_or(0);
        for (auto each = first;
             each != registers.end() && (each == first || *each == fmt::format("{}{}", kind, number)); ++each, ++number)
            if (*each == name &&
                (each == first || std::ranges::count(registers, name) > std::ranges::count(written, name)))
                return true;
    }
    return false;
}

} // namespace

std::vector<RegisterUse> findRegisterUses(const Statement& statement, std::string_view line, const std::string& name) {
    const std::size_t mnemonic = line.find(statement.mnemonic);
    std::vector<std::string_view> results;
    std::vector<std::string_view> sources;
    auto unseen = statement.writes.begin();
    for (const std::string_view word : wordsOf(line)) {
        const bool isOperand = static_cast<std::size_t>(word.data() - line.data()) > mnemonic;
        const auto result = isOperand && sources.size() <= (statement.isConditional ? 1U : 0U)
                                ? std::find(unseen, statement.writes.end(), word)
                                : statement.writes.end();
        if (result != statement.writes.end()) {
            results.push_back(word);
            unseen = result + 1;
        } else if (contains(statement.reads, word)) {
            sources.push_back(word);
        }
    }
    std::vector<RegisterUse> uses;
    for (const bool isWrite : {true, false})
        for (const std::string_view word : isWrite ? results : sources)
            if (covers(isWrite ? statement.writes : statement.reads, isWrite ? results : sources, word, name))
                uses.push_back({static_cast<std::size_t>(word.data() - line.data()), word.size(), isWrite});
    return uses;
}

std::string describeRegister(const Routine& routine, const std::string& name) {
    const auto count = [&](std::vector<std::string> Statement::* registers) {
        return static_cast<std::uint64_t>(std::ranges::count_if(
            routine.statements, [&](const Statement& each) { return contains(each.*registers, name); }));
    };
    return fmt::format("{}: {} (filled), {} (outlined)", name, countOf(count(&Statement::writes), "write"),
                       countOf(count(&Statement::reads), "read"));
}

std::string_view wordAround(std::string_view text, std::size_t position) {
    const std::size_t start = position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
    for (const std::string_view word : wordsOf(text.substr(start, text.find('\n', position) - start)))
        if (word.data() <= text.data() + position && text.data() + position <= word.data() + word.size())
            return word;
    return {};
}

} // namespace kpad::inspect
