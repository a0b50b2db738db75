#include "core/program/debug_map.h"

#include "core/program/debug_sections.h"
#include "core/program/dwarf_reader.h"
#include "core/program/kernel_names.h"

#include <dwarf.h>

namespace kpad {
namespace {

using namespace dwarf;

class MapReader {
public:
    explicit MapReader(std::vector<std::string> symbols) : m_symbols(std::move(symbols)) {}

    void readScope(Dwarf_Die scope, std::optional<PtxRange> range) {
        Dwarf_Die die;
        for (int status = dwarf_child(&scope, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
            const int tag = dwarf_tag(&die);
            const std::optional<PtxRange> own = rangeOf(die);
            if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
                readVariable(die, range);
            if (tag == DW_TAG_inlined_subroutine && own)
                map.calls.push_back({*own, static_cast<int>(numberOf(die, DW_AT_call_file)),
                                     static_cast<int>(numberOf(die, DW_AT_call_line))});
            // A function without a range is only the pattern for its inlined copies.
            if (own || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block)
                readScope(die, own ? own : range);
        }
    }

    DebugMap map;

private:
    static std::optional<PtxRange> rangeOf(Dwarf_Die die) {
        Dwarf_Addr low = 0;
        Dwarf_Addr high = 0;
        if (dwarf_lowpc(&die, &low) != 0 || dwarf_highpc(&die, &high) != 0)
            return std::nullopt;
        return PtxRange{static_cast<int>(low), static_cast<int>(high)};
    }

    /// A register's number is its name, as the bytes of a big-endian integer.
    static std::string registerName(std::uint64_t number) {
        std::string name;
        for (; number != 0; number >>= 8)
            name.insert(name.begin(), static_cast<char>(number));
        return name;
    }

    void readVariable(Dwarf_Die die, std::optional<PtxRange> scope) {
        SourceVariable variable{plainName(textOf(die, DW_AT_name)), typeOf(die, 1), scope};
        Dwarf_Attribute attribute;
        Dwarf_Attribute* location = dwarf_attr(&die, DW_AT_location, &attribute);
        Dwarf_Addr base = 0;
        Dwarf_Addr from = 0;
        Dwarf_Addr to = 0;
        Dwarf_Op* steps = nullptr;
        std::size_t count = 0;
        for (std::ptrdiff_t next = 0;
             location && (next = dwarf_getlocations(location, next, &base, &from, &to, &steps, &count)) > 0;) {
            const PtxRange range{static_cast<int>(from), static_cast<int>(std::min<Dwarf_Addr>(to, INT_MAX))};
            const bool hasOffset = count == 2 && steps[1].atom == DW_OP_plus_uconst;
            if (count == 1 && steps->atom == DW_OP_regx)
                variable.places.push_back({range, registerName(steps->number), true});
            else if ((count == 1 || hasOffset) && steps->atom == DW_OP_addr && steps->number < m_symbols.size())
                variable.places.push_back({range, m_symbols[steps->number], false, hasOffset ? steps[1].number : 0});
        }
        if (!variable.name.empty())
            map.variables.push_back(std::move(variable));
    }

    std::vector<std::string> m_symbols;
};

} // namespace

DebugMap readDebugMap(std::string_view ptx) {
    if (ptx.find(".debug_info") == std::string_view::npos)
        return {};
    DebugSections sections = assembleDebugSections(ptx);
    MapReader reader(std::move(sections.symbols));
    forEachUnit(std::move(sections.elf), [&](Dwarf_Die root) { reader.readScope(root, std::nullopt); });
    return std::move(reader.map);
}

} // namespace kpad
