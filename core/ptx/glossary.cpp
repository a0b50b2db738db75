#include "core/ptx/glossary.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace kpad::ptx {

Glossary::Glossary(std::string_view text) {
    std::string_view kind;
    for (const std::string_view line : split(text, '\n')) {
        const auto bar = line.find(" | ");
        if (line.starts_with('['))
            kind = line.substr(1, line.find(']') - 1);
        else if (bar != std::string_view::npos && !line.starts_with('#'))
            for (const std::string& word : splitWords(line.substr(0, bar)))
                m_entries[word] = {kind, line.substr(bar + 3)};
    }
}

std::string Glossary::meaningOf(std::string_view word, std::string_view opcode) const {
    for (const std::string& key : {fmt::format("{}{}", opcode, word), std::string(word)})
        if (const auto found = m_entries.find(key); found != m_entries.end())
            return std::string(found->second.meaning);
    return {};
}

std::string_view Glossary::kindOf(std::string_view opcode) const {
    const auto found = m_entries.find(opcode);
    return found == m_entries.end() ? "" : found->second.kind;
}

const Glossary& glossary() {
    static const Glossary words(
#include "ptx_glossary.inc"
    );
    return words;
}

} // namespace kpad::ptx
