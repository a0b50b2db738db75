#include "core/data/element_type.h"

#include "core/base/basics.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/data/float_format.h"

#include <charconv>
#include <cmath>

namespace kpad {
namespace {

using Kind = Number::Kind;
using enum ElementType;

constexpr ElementTraits kTraits[] = {
    {I8, "i8", 1, Kind::Signed, "i1", 0},       {U8, "u8", 1, Kind::Unsigned, "u1", 0},
    {I16, "i16", 2, Kind::Signed, "i2", 0},     {U16, "u16", 2, Kind::Unsigned, "u2", 0},
    {I32, "i32", 4, Kind::Signed, "i4", 0},     {U32, "u32", 4, Kind::Unsigned, "u4", 0},
    {I64, "i64", 8, Kind::Signed, "i8", 0},     {U64, "u64", 8, Kind::Unsigned, "u8", 0},
    {F16, "f16", 2, Kind::Real, "f2", 1e-3},    {BF16, "bf16", 2, Kind::Real, "u2", 1e-2},
    {F32, "f32", 4, Kind::Real, "f4", 1e-5},    {F64, "f64", 8, Kind::Real, "f8", 1e-12},
    {Bool, "bool", 1, Kind::Unsigned, "b1", 0}, {E4M3, "e4m3", 1, Kind::Real, "u1", 0.125},
    {E5M2, "e5m2", 1, Kind::Real, "u1", 0.125}};

template <class T>
struct Native {
    static constexpr std::size_t kSize = sizeof(T);
    static Number load(const std::byte* from) {
        if constexpr (std::is_floating_point_v<T>)
            return Number::ofReal(loadAs<T>(from));
        else if constexpr (std::is_signed_v<T>)
            return Number::ofSigned(loadAs<T>(from));
        else
            return Number::ofUnsigned(loadAs<T>(from));
    }
    static void store(std::byte* to, Number value) {
        if (value.kind == Kind::Signed)
            storeAs(to, static_cast<T>(static_cast<std::int64_t>(value.bits)));
        else if (value.kind == Kind::Real && std::is_floating_point_v<T>)
            storeAs(to, static_cast<T>(value.real()));
        else
            storeAs(to, static_cast<T>(value.truncated()));
    }
    static bool holds(Number value, Number stored) {
        if constexpr (std::is_floating_point_v<T>)
            return std::isfinite(stored.real()) || !std::isfinite(value.real());
        else
            return stored.bits == value.truncated() && stored.real() == value.real() &&
                   (value.kind != Kind::Real || value.real() < (std::is_signed_v<T> ? 0x1p63 : 0x1p64));
    }
};

/// The 8-bit types saturate, as their C++ conversions do.
template <const FloatFormat& format, class Bits = std::uint16_t>
struct ShortFloat {
    static constexpr std::size_t kSize = sizeof(Bits);
    static Number load(const std::byte* from) { return Number::ofReal(format.decode(loadAs<Bits>(from))); }
    static void store(std::byte* to, Number value) {
        const bool saturates = kSize == 1 && !(format.hasInfinity && std::isinf(value.real()));
        storeAs(to, static_cast<Bits>(format.encode(value.real(), Rounding::Nearest, saturates)));
    }
    static bool holds(Number value, Number /*stored*/) {
        const double rounded = format.decode(format.encode(value.real()));
        return std::isfinite(rounded) || rounded == value.real() || std::isnan(value.real());
    }
};

struct Boolean : Native<std::uint8_t> {
    static void store(std::byte* to, Number value) { *to = static_cast<std::byte>(value.real() != 0); }
};

/// Calls `use` with the codec of `type`, so that a loop inside it is compiled for that type.
template <class Use>
auto withCodec(ElementType type, const Use& use) {
    switch (type) {
    case I8: return use(Native<std::int8_t>());
    case U8: return use(Native<std::uint8_t>());
    case I16: return use(Native<std::int16_t>());
    case U16: return use(Native<std::uint16_t>());
    case I32: return use(Native<std::int32_t>());
    case U32: return use(Native<std::uint32_t>());
    case I64: return use(Native<std::int64_t>());
    case U64: return use(Native<std::uint64_t>());
    case F16: return use(ShortFloat<kHalf>());
    case BF16: return use(ShortFloat<kBFloat>());
    case E4M3: return use(ShortFloat<kE4M3, std::uint8_t>());
    case E5M2: return use(ShortFloat<kE5M2, std::uint8_t>());
    case F32: return use(Native<float>());
    case F64: return use(Native<double>());
    default: return use(Boolean());
    }
}

std::string shortestText(const FloatFormat& format, double value) {
    for (int digits = 1; digits < 6; ++digits) {
        const std::string text = fmt::format("{:.{}g}", value, digits);
        double parsed = 0;
        std::from_chars(text.data(), text.data() + text.size(), parsed);
        if (format.encode(parsed) == format.encode(value))
            return fmt::format("{}", parsed);
    }
    return fmt::format("{}", value);
}

} // namespace

std::span<const ElementTraits> elementTypes() {
    return kTraits;
}

const ElementTraits& traitsOf(ElementType type) {
    return kTraits[static_cast<std::size_t>(type)];
}

std::vector<std::string> elementTypeNames() {
    return namesOf(kTraits);
}

ElementType parseElementType(std::string_view name) {
    if (const ElementTraits* traits = findNamed(kTraits, name))
        return traits->type;
    throw badInput("'{}' is not a type. The types are {}.", excerpt(name), join(elementTypeNames(), " "));
}

Number loadElement(ElementType type, const std::byte* from) {
    return withCodec(type, [&](auto codec) { return codec.load(from); });
}

void storeElement(ElementType type, std::byte* to, Number value) {
    storeElements(type, to, value.kind, std::span(&value.bits, 1));
}

void storeElements(ElementType type, std::byte* to, Kind kind, std::span<const std::uint64_t> values) {
    withCodec(type, [=]<class Codec>(Codec) {
        for (std::size_t i = 0; i < values.size(); ++i)
            Codec::store(to + i * Codec::kSize, {kind, values[i]});
    });
}

void loadReals(ElementType type, const std::byte* from, std::size_t stride, std::span<double> into) {
    withCodec(type, [=]<class Codec>(Codec) {
        for (std::size_t i = 0; i < into.size(); ++i)
            into[i] = Codec::load(from + i * stride * Codec::kSize).real();
    });
}

bool fits(ElementType type, Number value) {
    std::array<std::byte, 8> stored{};
    return storeIfFits(type, stored.data(), value);
}

bool storeIfFits(ElementType type, std::byte* to, Number value) {
    return withCodec(type, [=]<class Codec>(Codec) {
        Codec::store(to, value);
        return Codec::holds(value, Codec::load(to));
    });
}

std::string formatElement(ElementType type, const std::byte* from) {
    const Number value = loadElement(type, from);
    if (std::isnan(value.real()))
        return "nan";
    switch (type) {
    case F16: return shortestText(kHalf, value.real());
    case BF16: return shortestText(kBFloat, value.real());
    case E4M3:
    case E5M2: return fmt::format("{}", value.real());
    case F32: return fmt::format("{}", loadAs<float>(from));
    case F64: return fmt::format("{}", value.real());
    default: return value.text();
    }
}

std::string formatElementBits(ElementType type, const std::byte* from) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, sizeOf(type));
    return fmt::format("0x{:0{}x}", bits, 2 * sizeOf(type));
}

} // namespace kpad
