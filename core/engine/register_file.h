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

/// One register for all the threads of a block. Most hold something that a few numbers describe, and are spread over
/// the lanes only when an instruction needs them so.
struct Register {
    enum class Tag : std::uint8_t { Uniform, Affine, Vector };

    Affine value; ///< Its steps are zero when it is uniform.
    Tag tag = Tag::Uniform;
    bool isSpread = false;       ///< Whether the storage also holds `value`.
    bool isSpreadWidely = false; ///< Whether a uniform value is also in every warp's own lanes.
    bool isWide = false; ///< Lanes of 64 bits; anything narrower takes 32, and its readers ignore the spare bits.
    std::int32_t liveIndex = -1; ///< Its bit in the routine's live sets; -1 if no value outlives its basic block.
    std::size_t offset = 0;

    bool isUniform() const { return tag == Tag::Uniform; }
    std::size_t laneBytes() const { return isWide ? 8 : 4; }
    std::int64_t signedStep(std::size_t axis) const {
        return isWide ? static_cast<std::int64_t>(value.steps[axis]) : static_cast<std::int32_t>(value.steps[axis]);
    }

    void setUniform(std::uint64_t bits) {
        value = {bits};
        tag = Tag::Uniform;
        isSpread = isSpreadWidely = false;
    }

    void setAffine(const Affine& affine) {
        value = affine;
        tag = (affine.steps[0] | affine.steps[1] | affine.steps[2]) == 0 ? Tag::Uniform : Tag::Affine;
        isSpread = isSpreadWidely = false;
    }
};

/// A register's lanes, warp by warp. Every warp of a uniform register reads the same storage.
struct LaneSource {
    const std::byte* start = nullptr;
    std::size_t warpStride = 0;

    template <class T>
    const T* warp(unsigned index) const {
        return reinterpret_cast<const T*>(start + index * warpStride);
    }

    template <class T>
    T lane(unsigned index) const {
        return warp<T>(index / kWarpSize)[index % kWarpSize];
    }
};

class RegisterFile {
public:
    RegisterFile(std::vector<Register> registers, const BlockShape& shape)
        : m_registers(std::move(registers)), m_shape(&shape) {
        std::size_t bytes = 0;
        for (Register& reg : m_registers) {
            reg.offset = bytes;
            bytes += bytesFor(reg, shape);
        }
        m_storage.resize(bytes / sizeof(CacheLine));
    }

    /// A warp's worth for the uniform value comes first, so that a result may overwrite an operand.
    static std::size_t bytesFor(const Register& reg, const BlockShape& shape) {
        return (kWarpSize + shape.lanes) * reg.laneBytes();
    }

    Register& operator[](RegisterId id) { return m_registers[id]; }

    LaneSource read(Register& reg) {
        if (reg.isUniform()) {
            std::byte* warp = storage() + reg.offset;
            if (!std::exchange(reg.isSpread, true))
                reg.isWide ? repeat<std::uint64_t>(warp, reg.value.base, kWarpSize)
                           : repeat<std::uint32_t>(warp, reg.value.base, kWarpSize);
            return {warp, 0};
        }
        if (reg.tag == Register::Tag::Affine && !std::exchange(reg.isSpread, true))
            spread(reg);
        return {lanesOf(reg), kWarpSize * reg.laneBytes()};
    }

    /// As read, but with a uniform value too in one array over all the lanes.
    const std::byte* readSpread(Register& reg) {
        if (!reg.isUniform())
            return read(reg).start;
        if (!std::exchange(reg.isSpreadWidely, true))
            spread(reg);
        return lanesOf(reg);
    }

    /// Makes it a vector and returns its lanes, which hold their old values only if `preserve` is set.
    std::byte* write(Register& reg, bool preserve) {
        if (preserve && (reg.isUniform() || (reg.tag == Register::Tag::Affine && !reg.isSpread)))
            spread(reg);
        reg.tag = Register::Tag::Vector;
        return lanesOf(reg);
    }

    std::uint64_t valueAt(const Register& reg, unsigned lane) {
        if (reg.tag == Register::Tag::Vector)
            return reg.isWide ? loadAs<std::uint64_t>(lanesOf(reg) + 8UL * lane)
                              : loadAs<std::uint32_t>(lanesOf(reg) + 4UL * lane);
        std::uint64_t value = reg.value.base;
        for (std::size_t axis = 0; axis < 3 && !reg.isUniform(); ++axis)
            value += reg.value.steps[axis] * m_shape->index[axis][lane];
        return reg.isWide ? value : static_cast<std::uint32_t>(value);
    }

private:
    struct alignas(64) CacheLine {
        std::array<std::byte, 64> bytes;
    };

    std::byte* storage() { return reinterpret_cast<std::byte*>(m_storage.data()); }
    std::byte* lanesOf(const Register& reg) { return storage() + reg.offset + kWarpSize * reg.laneBytes(); }

    template <class T>
    static void repeat(std::byte* to, std::uint64_t value, unsigned count) {
        std::fill_n(reinterpret_cast<T*>(to), count, static_cast<T>(value));
    }

    void spread(const Register& reg) { reg.isWide ? spreadAs<std::uint64_t>(reg) : spreadAs<std::uint32_t>(reg); }

    template <class T>
    void spreadAs(const Register& reg) {
        T* __restrict lanes = reinterpret_cast<T*>(lanesOf(reg));
        const auto& [x, y, z] = m_shape->index;
        const auto base = static_cast<T>(reg.value.base);
        const auto perX = static_cast<T>(reg.value.steps[0]);
        const auto perY = static_cast<T>(reg.value.steps[1]);
        const auto perZ = static_cast<T>(reg.value.steps[2]);
        const std::size_t count = std::size_t{m_shape->lanes} / kWarpSize * kWarpSize;
        if ((perY | perZ) == 0) {
            for (std::size_t lane = 0; lane < count; ++lane)
                lanes[lane] = base + perX * x[lane];
        } else {
            for (std::size_t lane = 0; lane < count; ++lane)
                lanes[lane] = base + perX * x[lane] + perY * y[lane] + perZ * z[lane];
        }
    }

    std::vector<Register> m_registers;
    std::vector<CacheLine> m_storage;
    const BlockShape* m_shape;
};

} // namespace kpad::engine
