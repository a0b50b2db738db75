#include "core/program/dwarf_reader.h"

#include "core/program/kernel_names.h"

#include <dwarf.h>
#include <fmt/format.h>
#include <libelf.h>

#include <memory>

namespace kpad::dwarf {
namespace {

using Kind = Field::Kind;

/// NVRTC writes the names of nested types and of enumerators mangled.
std::string nameOf(Dwarf_Die die) {
    return demangle(textOf(die, DW_AT_name));
}

std::uint64_t memberOffset(Dwarf_Die member) {
    Dwarf_Attribute attribute;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool located =
        dwarf_getlocation(dwarf_attr(&member, DW_AT_data_member_location, &attribute), &operations, &count) == 0;
    return located && count == 1 ? operations->number : 0;
}

void makeScalar(Field& field, Number::Kind kind) {
    for (const ElementTraits& traits : elementTypes()) {
        if (traits.kind == kind && traits.size == field.size) {
            field.kind = Kind::Scalar;
            field.scalar = traits.type;
            return;
        }
    }
}

/// The layout of float4, double4_16a, __half2 and their kin, from the name alone.
std::optional<Field> vectorCalled(const std::string& typeName) {
    using enum ElementType;
    static const std::map<std::string_view, ElementType> kElements{
        {"char", I8},   {"uchar", U8},   {"short", I16},  {"ushort", U16},        {"int", I32},
        {"uint", U32},  {"long", I64},   {"ulong", U64},  {"longlong", I64},      {"ulonglong", U64},
        {"float", F32}, {"double", F64}, {"__half", F16}, {"__nv_bfloat16", BF16}};
    std::string_view name = typeName;
    name.remove_suffix(name.ends_with("_16a") || name.ends_with("_32a") ? 4 : 0);
    const auto element = kElements.find(name.substr(0, name.size() - 1));
    if (element == kElements.end() || name.back() < '1' || name.back() > '4')
        return std::nullopt;
    Field vector{.typeName = typeName, .kind = Field::Kind::Struct, .isVector = true};
    for (int i = 0; i < name.back() - '0'; ++i, vector.size += sizeOf(element->second))
        vector.children.push_back({.name = {"xyzw"[i]},
                                   .typeName = std::string(element->first),
                                   .kind = Field::Kind::Scalar,
                                   .offset = vector.size,
                                   .size = sizeOf(element->second),
                                   .scalar = element->second});
    return vector;
}

class TypeReader {
public:
    explicit TypeReader(int pointerDepth) : m_pointerDepth(pointerDepth) {}

    Field typeOf(Dwarf_Die owner) const {
        Dwarf_Attribute attribute;
        Dwarf_Die type;
        if (!dwarf_formref_die(dwarf_attr_integrate(&owner, DW_AT_type, &attribute), &type))
            return {.typeName = "void"};
        switch (dwarf_tag(&type)) {
        case DW_TAG_base_type: return base(type);
        case DW_TAG_enumeration_type: return enumeration(type);
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type: return pointer(type);
        case DW_TAG_array_type: return array(type);
        case DW_TAG_structure_type:
        case DW_TAG_class_type: return record(type, Kind::Struct);
        case DW_TAG_union_type: return record(type, Kind::Union);
        case DW_TAG_typedef:
        case DW_TAG_const_type:
        case DW_TAG_volatile_type:
        case DW_TAG_restrict_type: return qualified(type);
        default: return sized(type);
        }
    }

private:
    static Field sized(Dwarf_Die type) { return {.typeName = nameOf(type), .size = numberOf(type, DW_AT_byte_size)}; }

    static Field base(Dwarf_Die type) {
        Field field = sized(type);
        const std::uint64_t encoding = numberOf(type, DW_AT_encoding);
        const bool isSigned = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
        makeScalar(field, encoding == DW_ATE_float ? Number::Kind::Real
                          : isSigned               ? Number::Kind::Signed
                                                   : Number::Kind::Unsigned);
        if (encoding == DW_ATE_boolean)
            field.scalar = ElementType::Bool;
        return field;
    }

    static Field enumeration(Dwarf_Die type) {
        Field field = sized(type);
        makeScalar(field, Number::Kind::Signed);
        field.eitherSign = true;
        for (const Dwarf_Die& enumerator : childrenOf(type, DW_TAG_enumerator)) {
            const std::string name = nameOf(enumerator);
            field.enumerators[name.substr(name.rfind(':') + 1)] =
                static_cast<std::int64_t>(numberOf(enumerator, DW_AT_const_value));
        }
        return field;
    }

    Field qualified(Dwarf_Die type) const {
        Field field = typeOf(type);
        const int tag = dwarf_tag(&type);
        if (tag == DW_TAG_typedef && contains(std::array{"cudaTextureObject_t", "CUtexObject"}, nameOf(type)))
            field.handleKind = "texture";
        if (tag == DW_TAG_typedef && contains(std::array{"cudaSurfaceObject_t", "CUsurfObject"}, nameOf(type)))
            field.handleKind = "surface";
        if (tag == DW_TAG_typedef)
            field.typeName = nameOf(type);
        else if (tag != DW_TAG_restrict_type && field.kind != Kind::Pointer)
            field.typeName.insert(0, tag == DW_TAG_const_type ? "const " : "volatile ");
        return field;
    }

    Field pointer(Dwarf_Die type) const {
        Field target = m_pointerDepth > 0 ? TypeReader(m_pointerDepth - 1).typeOf(type) : Field{.typeName = "void"};
        return {.typeName = target.typeName + "*", .kind = Kind::Pointer, .size = 8, .children = {std::move(target)}};
    }

    Field array(Dwarf_Die type) const {
        Field field = typeOf(type);
        auto ranges = childrenOf(type, DW_TAG_subrange_type);
        std::ranges::reverse(ranges);
        for (Dwarf_Die& bounds : ranges) {
            const std::uint64_t length = dwarf_hasattr(&bounds, DW_AT_upper_bound) != 0
                                             ? numberOf(bounds, DW_AT_upper_bound) + 1
                                             : numberOf(bounds, DW_AT_count);
            std::string name = field.typeName;
            name.insert(field.kind == Kind::Array ? std::min(name.find('['), name.size()) : name.size(),
                        fmt::format("[{}]", length));
            field = {.typeName = name, .kind = Kind::Array, .size = length * field.size, .children = {field}};
        }
        return field;
    }

    Field record(Dwarf_Die type, Kind kind) const {
        Field field = sized(type);
        // C++ has these as classes around raw bits; to the user they are numbers.
        static const std::map<std::string, ElementType> kNumbers{{"__half", ElementType::F16},
                                                                 {"__nv_bfloat16", ElementType::BF16},
                                                                 {"__nv_fp8_e4m3", ElementType::E4M3},
                                                                 {"__nv_fp8_e5m2", ElementType::E5M2}};
        if (const auto number = kNumbers.find(field.typeName); number != kNumbers.end()) {
            field.kind = Kind::Scalar;
            field.scalar = number->second;
            field.size = sizeOf(field.scalar);
            return field;
        }
        // A class that the code only points to is declared, and has no size or members.
        const std::optional<Field> vector = vectorCalled(field.typeName);
        if (vector && field.size == 0)
            return *vector;
        field.isVector = vector.has_value();
        field.kind = kind;
        for (const Dwarf_Die& member : childrenOf(type, DW_TAG_member))
            addMember(field, member);
        return field;
    }

    void addMember(Field& owner, Dwarf_Die die) const {
        Field member = typeOf(die);
        member.name = textOf(die, DW_AT_name);
        member.offset = memberOffset(die);
        member.bitCount = static_cast<unsigned>(numberOf(die, DW_AT_bit_size));
        if (member.bitCount != 0) // DWARF 2 counts from the highest bit.
            member.bitOffset =
                static_cast<unsigned>(8 * member.size - numberOf(die, DW_AT_bit_offset)) - member.bitCount;

        const bool isBaseClass = member.name.starts_with("__b_") || member.name.starts_with("__v_");
        if (isBaseClass && member.kind == Kind::Struct) {
            for (Field& inherited : member.children) {
                inherited.offset += member.offset;
                owner.children.push_back(std::move(inherited));
            }
            return;
        }
        // A member hides an inherited one of its name, which the launch file then calls base_NAME.
        if (Field* hidden = findNamed(owner.children, member.name); hidden && !member.name.empty())
            hidden->name.insert(0, "base_");
        if (member.name.empty())
            member.name = fmt::format("member{}", owner.children.size());
        if (!member.name.starts_with("__nv_no_debug_dummy") && member.name != "__dummy")
            owner.children.push_back(std::move(member));
    }

    int m_pointerDepth;
};

} // namespace

void forEachUnit(Bytes elf, const std::function<void(Dwarf_Die)>& visit) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> file(elf_memory(reinterpret_cast<char*>(elf.data()), elf.size()),
                                                        elf_end);
    const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(
        file ? dwarf_begin_elf(file.get(), DWARF_C_READ, nullptr) : nullptr, dwarf_end);
    Dwarf_CU* unit = nullptr;
    Dwarf_Die root;
    while (dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0)
        visit(root);
}

std::string textOf(Dwarf_Die die, unsigned name) {
    Dwarf_Attribute attribute;
    const char* text = dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute));
    return text ? text : "";
}

std::uint64_t numberOf(Dwarf_Die die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(&die, name, &attribute), &number) == 0 ? number : 0;
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die die, int tag) {
    std::vector<Dwarf_Die> children;
    Dwarf_Die child;
    for (int status = dwarf_child(&die, &child); status == 0; status = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == tag)
            children.push_back(child);
    return children;
}

Field typeOf(Dwarf_Die owner, int pointerDepth) {
    return TypeReader(pointerDepth).typeOf(owner);
}

} // namespace kpad::dwarf
