#include "core/program/debug_sections.h"

#include "core/base/text.h"
#include "core/ptx/lexer.h"

#include <elf.h>

#include <map>
#include <unordered_map>

namespace kpad {
namespace {

using Kind = ptx::Token::Kind;
using Sections = std::map<std::string_view, Bytes>;

void append(Bytes& to, const void* from, std::size_t size) {
    const auto* start = static_cast<const std::byte*>(from);
    to.insert(to.end(), start, start + size);
}

Bytes elfOf(const Sections& sections) {
    Bytes file(sizeof(Elf64_Ehdr));
    std::string names(1, '\0');
    std::vector<Elf64_Shdr> headers(1);
    const auto add = [&](std::size_t name, Elf64_Word type, std::span<const std::byte> bytes) {
        headers.push_back({.sh_name = static_cast<Elf64_Word>(name),
                           .sh_type = type,
                           .sh_offset = file.size(),
                           .sh_size = bytes.size(),
                           .sh_addralign = 1});
        append(file, bytes.data(), bytes.size());
    };
    for (const auto& [name, bytes] : sections) {
        add(names.size(), SHT_PROGBITS, bytes);
        names.append(name).push_back('\0');
    }
    add(0, SHT_STRTAB, std::as_bytes(std::span(names)));
    file.resize(roundUp(file.size(), 8));
    storeAs(file.data(),
            Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       .e_type = ET_EXEC,
                       .e_version = EV_CURRENT,
                       .e_shoff = file.size(),
                       .e_ehsize = sizeof(Elf64_Ehdr),
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = static_cast<Elf64_Half>(headers.size()),
                       .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)});
    append(file, headers.data(), headers.size() * sizeof(Elf64_Shdr));
    return file;
}

class Assembler {
public:
    explicit Assembler(std::string_view ptx) : m_tokens(ptx) {}

    DebugSections assemble() {
        while (!m_tokens.at(Kind::End)) {
            const ptx::Token token = m_tokens.take();
            if (token.text == ".section")
                readSection(m_sections[m_tokens.take().text]);
            else if (token.kind == Kind::Word && m_tokens.at(":"))
                m_addresses[token.text] = static_cast<std::uint64_t>(token.line);
        }
        return {elfOf(m_sections), std::move(m_symbols)};
    }

private:
    void readSection(Bytes& bytes) {
        for (std::size_t width = 1; !m_tokens.at(Kind::End) && !m_tokens.at("}");) {
            const ptx::Token token = m_tokens.take();
            if (contains(std::array<std::string_view, 4>{".b8", ".b16", ".b32", ".b64"}, token.text)) {
                width = parseCount(token.text.substr(2)).value_or(8) / 8;
            } else if (token.kind == Kind::Word && m_tokens.accept(":")) {
                m_addresses[token.text] = bytes.size();
            } else if (token.kind != Kind::Punctuation) {
                std::uint64_t value = token.kind == Kind::Number ? numberIn(token) : addressOf(token);
                value += m_tokens.accept("+") ? numberIn(m_tokens.take()) : 0;
                append(bytes, &value, width);
            }
        }
    }

    static std::uint64_t numberIn(const ptx::Token& token) {
        return std::strtoull(std::string(token.text).c_str(), nullptr, 0);
    }

    std::uint64_t addressOf(const ptx::Token& token) {
        if (token.kind == Kind::Directive) // A section's name stands for its start.
            return 0;
        const auto [entry, isNew] = m_addresses.try_emplace(token.text, m_symbols.size());
        if (isNew)
            m_symbols.emplace_back(token.text);
        return entry->second;
    }

    ptx::TokenStream m_tokens;
    Sections m_sections;
    std::unordered_map<std::string_view, std::uint64_t> m_addresses;
    std::vector<std::string> m_symbols;
};

} // namespace

DebugSections assembleDebugSections(std::string_view ptx) {
    return Assembler(ptx).assemble();
}

} // namespace kpad
