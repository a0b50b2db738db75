#pragma once

#include "core/data/number.h"

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kpad {

enum class ElementType : std::uint8_t { I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64, Bool, E4M3, E5M2 };

struct ElementTraits {
    ElementType type;
    std::string_view name;
    std::size_t size;
    Number::Kind kind;
    std::string_view npyCode;
    double tolerance; ///< The default rtol of an expectation.
};

std::span<const ElementTraits> elementTypes();
const ElementTraits& traitsOf(ElementType type);
std::vector<std::string> elementTypeNames();
/// Throws an error that lists the types.
ElementType parseElementType(std::string_view name);

inline std::size_t sizeOf(ElementType type) {
    return traitsOf(type).size;
}

inline bool isFloating(ElementType type) {
    return traitsOf(type).kind == Number::Kind::Real;
}

Number loadElement(ElementType type, const std::byte* from);
/// Converts as a C cast does.
void storeElement(ElementType type, std::byte* to, Number value);
/// Stores a run of numbers of one kind, given as Number::bits.
void storeElements(ElementType type, std::byte* to, Number::Kind kind, std::span<const std::uint64_t> values);
/// Reads elements that lie `stride` elements apart.
void loadReals(ElementType type, const std::byte* from, std::size_t stride, std::span<double> into);

/// Whether an integer type holds the whole value, or a floating type holds it without overflow.
bool fits(ElementType type, Number value);
/// Stores the value, and returns whether it fits.
bool storeIfFits(ElementType type, std::byte* to, Number value);

/// The shortest text that tells the element from its neighbours in the type.
std::string formatElement(ElementType type, const std::byte* from);
std::string formatElementBits(ElementType type, const std::byte* from);

} // namespace kpad
