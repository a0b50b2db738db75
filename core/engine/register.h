#pragma once

#include "core/engine/lanes.h"

namespace kpad::engine {

using RegisterId = std::uint32_t;
constexpr RegisterId kNoRegister = UINT32_MAX;

/// base + steps · threadIdx, wrapping at the register's width.
struct Affine {
    std::uint64_t base = 0;
    std::array<std::uint64_t, 3> steps{};
};

/// Where a register's lanes are read, half a warp at a time. The strides are in bytes.
struct LaneSource {
    const std::byte* start = nullptr;
    std::int32_t warpStride = 0;
    std::int32_t halfStride = 0;

    template <class T>
    const T* half(unsigned warpIndex, unsigned halfIndex) const {
        return reinterpret_cast<const T*>(start + std::int64_t{warpIndex} * warpStride +
                                          std::int64_t{halfIndex} * halfStride);
    }

    /// The halves follow each other except in a borrowed register, which only a lane rule ever reads.
    template <class T>
    const T* warp(unsigned index) const {
        return half<T>(index, 0);
    }

    template <class T>
    T lane(unsigned index) const {
        return half<T>(index / kWarpSize, index / kHalfWarp % 2)[index % kHalfWarp];
    }
};

/// One register for all the threads of a block. Most hold something that a few numbers describe, and are spread over
/// the lanes only when an instruction needs them so.
struct alignas(64) Register {
    /// The bitwise or of some tags is the most general of them.
    enum Tag : std::uint8_t {
        Uniform = 0,
        Linear = 1,
        Span = 3, ///< A predicate that is value.base in the lanes from steps[0] up to steps[1], and else its opposite.
        Vector = 7,
        Scaled = 15, ///< An address: value.base + steps[0] × the 32-bit lanes of `source`, which are signed if steps[1]
                     ///< is set.
    };

    enum class Spread : std::uint8_t {
        None,
        OneWarp, ///< A uniform value, which every warp reads from the same place.
        AllLanes,
    };

    // The bits of a protection mask. The first live registers have one each.
    static constexpr std::uint8_t kSharedProtectionBit = 62;
    static constexpr std::uint8_t kTemporaryProtectionBit = 63;

    Affine value;                ///< Its steps are zero when it is uniform.
    LaneSource source;           ///< Valid once it is spread.
    std::byte* lanes = nullptr;  ///< Its own storage, which has room for one more warp before it.
    std::int32_t liveIndex = -1; ///< Its bit in the routine's live sets; -1 if no value outlives its basic block.
    Tag tag = Uniform;
    Spread spread = Spread::None;
    bool isWide = false; ///< Lanes of 64 bits; anything narrower takes 32, and its readers ignore the spare bits.
    std::uint8_t protectionBit = kTemporaryProtectionBit;

    bool isUniform() const { return tag == Uniform; }
    bool isAffine() const { return tag <= Linear; }
    std::size_t laneBytes() const { return isWide ? 8 : 4; }
    std::int64_t signedStep(std::size_t axis) const {
        return isWide ? static_cast<std::int64_t>(value.steps[axis]) : static_cast<std::int32_t>(value.steps[axis]);
    }

    void setUniform(std::uint64_t bits) { describe(Uniform, {bits}); }
    void setAffine(const Affine& affine) {
        describe((affine.steps[0] | affine.steps[1] | affine.steps[2]) == 0 ? Uniform : Linear, affine);
    }
    void setSpan(std::uint32_t inside, LaneRange range) { describe(Span, {inside, {range.first, range.end}}); }

    void setScaled(std::uint64_t base, std::int64_t scale, const LaneSource& indices, bool areSigned) {
        describe(Scaled, {base, {static_cast<std::uint64_t>(scale), areSigned ? 1U : 0U}});
        source = indices;
    }

    std::uint64_t scaled(std::uint32_t index) const {
        return value.base +
               value.steps[0] *
                   (value.steps[1] != 0 ? static_cast<std::uint64_t>(static_cast<std::int32_t>(index)) : index);
    }

    /// Has it stand for memory that will not change before its one reader has run.
    void borrow(const LaneSource& memory) {
        source = memory;
        tag = Vector;
        spread = Spread::AllLanes;
    }

    /// Has it stand for its own storage.
    void setVector() { borrow(ownSource()); }

    LaneSource ownSource() const {
        const auto halfBytes = static_cast<std::int32_t>(kHalfWarp * laneBytes());
        return {lanes, 2 * halfBytes, halfBytes};
    }

private:
    void describe(Tag kind, const Affine& numbers) {
        value = numbers;
        tag = kind;
        spread = Spread::None;
    }
};

} // namespace kpad::engine
