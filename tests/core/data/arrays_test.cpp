#include "core/data/float_format.h"
#include "core/data/plane.h"
#include "core/data/statistics.h"
#include "tests/support/catch.h"

#include <cmath>

namespace kpad::test {
namespace {

template <class T>
ArrayView viewOf(ElementType type, const std::vector<T>& values) {
    return {type, std::as_bytes(std::span(values))};
}

} // namespace

TEST_CASE("a half rounds as IEEE 754 says", "[data]") {
    using enum Rounding;
    const auto [value, rounding, bits] =
        GENERATE(table<double, Rounding, std::uint32_t>({{1.0, Nearest, 0x3c00},
                                                         {65504, Nearest, 0x7bff},
                                                         {65520, Nearest, 0x7c00},
                                                         {65520, Zero, 0x7bff},
                                                         {-1e9, Up, 0xfbff},
                                                         {1 + 0x1p-11, Nearest, 0x3c00},
                                                         {1 + 0x3p-11, Nearest, 0x3c02},
                                                         {1 + 0x1p-11, NearestAway, 0x3c01},
                                                         {0x1p-24, Nearest, 0x0001},
                                                         {0x1p-25, Nearest, 0},
                                                         {1e-300, Up, 0x0001},
                                                         {-1e-300, Down, 0x8001},
                                                         {-0.0, Nearest, 0x8000}}));
    CAPTURE(value, rounding);
    CHECK(kHalf.encode(value, rounding) == bits);
}

TEST_CASE("every finite value of a narrow float survives a round trip", "[data]") {
    for (const FloatFormat& format : {kHalf, kBFloat, kE4M3, kE5M2}) {
        std::uint32_t changed = 0;
        for (std::uint32_t bits = 0; bits <= format.largest(); ++bits)
            changed += format.encode(format.decode(bits)) != bits ? 1 : 0;
        CHECK(changed == 0);
    }
    CHECK(kE4M3.decode(kE4M3.largest()) == 448);
}

TEST_CASE("statistics leave out NaN and infinity, and count them", "[data]") {
    const std::vector<float> values{1, NAN, -3, INFINITY, 8};
    const Summary summary = summarize(viewOf(ElementType::F32, values));
    CHECK(summary.text(ElementType::F32) == "min -3   max 8   mean 2   1 NaN   1 infinite");
}

TEST_CASE("a histogram of integers has a bin for each value", "[data]") {
    const std::vector<std::int32_t> values{2, 2, 3, 5};
    const Histogram histogram = histogramOf(viewOf(ElementType::I32, values), 64);
    CHECK(histogram.start == 1.5);
    CHECK(histogram.counts == std::vector<std::uint64_t>{2, 1, 0, 1});
}

TEST_CASE("an envelope keeps a lone spike", "[data]") {
    std::vector<float> values(10000);
    values[7777] = 5;
    const Envelope envelope = envelopeOf(viewOf(ElementType::F32, values), 0, values.size(), 10);
    CHECK(envelope.high == std::vector<double>{0, 0, 0, 0, 0, 0, 0, 5, 0, 0});
}

TEST_CASE("a conversion keeps each value, or names the first that the type cannot hold", "[data]") {
    using enum ElementType;
    const auto [type, most, tooMuch] = GENERATE(table<ElementType, double, double>({{I8, -128, -129},
                                                                                    {U8, 255, -1},
                                                                                    {I32, 7, 7.5},
                                                                                    {I32, 0, NAN},
                                                                                    {I64, -0x1p63, 0x1p63},
                                                                                    {Bool, 1, 2},
                                                                                    {F32, HUGE_VAL, 1e39},
                                                                                    {F16, 65504, 65520},
                                                                                    {E4M3, 448, 480},
                                                                                    {E4M3, -448, HUGE_VAL},
                                                                                    {E5M2, HUGE_VAL, 1e5}}));
    CAPTURE(type, most, tooMuch);
    const std::vector<double> values{0, most, tooMuch, tooMuch};
    Bytes converted(4 * sizeOf(type));
    CHECK_THROWS_WITH(convertArray({F64, {2, 2}}, viewOf(F64, values).at(0), {type, {2, 2}}, converted.data()),
                      says("element [1, 0]") && says(std::string(traitsOf(type).name)));
    CHECK(loadElement(type, &converted[sizeOf(type)]).real() == most);
}

TEST_CASE("shapes agree but for extents of 1, or where one is flat", "[data]") {
    CHECK(shapesAgree({1, 2, 3}, {2, 1, 3}));
    CHECK(shapesAgree({6, 1}, {2, 3}));
    CHECK(shapesAgree({}, {1}));
    CHECK_FALSE(shapesAgree({3, 2}, {2, 3}));
    CHECK_FALSE(shapesAgree({6, 4}, {2, 3, 4}));
    CHECK_FALSE(shapesAgree({5}, {2, 3}));
}

TEST_CASE("a plane finds its elements in either order and in any slice", "[data]") {
    CHECK(Plane::of({ElementType::F32, {2, 3, 5}}, {1}, false, 1).flatIndex(2, 4) == 29);
    CHECK(Plane::of({ElementType::F32, {3, 5}, true}, {}, false, 1).flatIndex(1, 2) == 7);
    CHECK(Plane::of({ElementType::U8, {4, 6, 3}}, {}, true, 1).flatIndex(1, 1) == 21);
    CHECK(parseElementIndex({ElementType::F32, {2, 3, 5}}, "[1, 2, 4]") == 29);
    CHECK_THROWS_WITH(parseElementIndex({ElementType::F32, {10}}, "10"), says("below 10"));
}

TEST_CASE("a wrapped line's window stops at its last element", "[data]") {
    const std::vector<std::uint8_t> values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    std::vector<int> seen;
    for (const Slice& slice : Plane::of({ElementType::U8, {10}}, {}, false, 4).slicesOf({0, 1, 3, 3}))
        for (const std::byte value : viewOf(ElementType::U8, values).copy(slice))
            seen.push_back(static_cast<int>(value));
    CHECK(seen == std::vector{1, 2, 3, 5, 6, 7, 9});
    CHECK_THROWS_WITH(viewOf(ElementType::U8, values).copy(Slice::line(8, 3)), says("outside"));
}

} // namespace kpad::test
