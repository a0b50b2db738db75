#pragma once

#include <map>
#include <string>

namespace kpad::ptx {

/// What the words of a language mean, from resources/glossary/.
class Glossary {
public:
    explicit Glossary(std::string_view text);

    /// Empty if the word is unknown. A modifier begins with a dot, and may mean something else after each opcode.
    std::string meaningOf(std::string_view word, std::string_view opcode = {}) const;
    /// The heading under which an opcode stands.
    std::string_view kindOf(std::string_view opcode) const;

private:
    struct Entry {
        std::string_view kind;
        std::string_view meaning;
    };

    std::map<std::string, Entry, std::less<>> m_entries;
};

/// Of all of PTX, and not only what the engine runs.
const Glossary& glossary();

} // namespace kpad::ptx
