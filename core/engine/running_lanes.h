#pragma once

#include "core/engine/register_file.h"

namespace kpad::engine {

/// The lanes of a block that the op at hand acts on, and their registers: all that arithmetic needs of a block.
class RunningLanes {
public:
    explicit RunningLanes(const BlockShape& shape) : m_shape(&shape), m_scratch(shape.lanes) {}

    const BlockShape& shape() const { return *m_shape; }

    const LaneMask& active() const {
        if (m_isContiguous && m_rangeInMask != m_range) {
            m_mask = LaneMask(m_range);
            m_rangeInMask = m_range;
        }
        return m_mask;
    }

    /// The warps that have an active lane.
    std::uint32_t activeWarps() const { return m_warps; }
    std::uint32_t activeIn(unsigned warp) const { return m_isContiguous ? m_range.lanesIn(warp) : m_mask[warp]; }
    /// Whether the active lanes are all those from firstLane() up to endLane().
    bool isContiguous() const { return m_isContiguous; }
    unsigned firstLane() const { return m_range.first; }
    unsigned endLane() const { return m_range.end; }

    /// The warps in which every lane is active.
    std::uint32_t fullWarps() const { return m_isContiguous ? m_range.fullWarps() : m_mask.fullWarps(); }

    RegisterFile& registers() { return *m_file; }
    Register& reg(RegisterId id) { return m_registers[id]; }
    std::uint64_t valueAt(RegisterId id, unsigned lane) { return m_file->valueAt(reg(id), lane); }

    /// As mayOverwrite, but quicker, and sometimes needlessly false.
    bool isUnprotected(const Register& target) const { return (m_protected >> target.protectionBit & 1) == 0; }

    /// Whether no inactive lane can still need the register, so that a result may be written to all lanes.
    bool mayOverwrite(const Register& target) const {
        if (isUnprotected(target))
            return true;
        if (target.protectionBit != Register::kSharedProtectionBit || m_protected == kEveryRegister)
            return false;
        const auto index = static_cast<unsigned>(target.liveIndex);
        return std::ranges::none_of(m_neededElsewhere, [index](const std::uint64_t* live) {
            return (live[index / 64] >> (index % 64) & 1) != 0;
        });
    }

    /// The register's lanes, of which the caller writes the active ones.
    std::byte* write(RegisterId id) { return m_file->write(reg(id), !mayOverwrite(reg(id))); }

    void writeLane(RegisterId id, unsigned lane, std::uint64_t value) {
        Register& target = reg(id);
        std::byte* to = m_file->write(target, true) + lane * target.laneBytes();
        target.isWide ? storeAs(to, value) : storeAs(to, static_cast<std::uint32_t>(value));
    }

    void writeUniform(RegisterId id, std::uint64_t value) {
        if (mayOverwrite(reg(id)))
            reg(id).setUniform(value);
        else
            writeEachLane(id, value);
    }

    /// Room for one result of every lane.
    std::byte* scratch() { return reinterpret_cast<std::byte*>(m_scratch.data()); }

protected:
    static constexpr std::uint64_t kEveryRegister = UINT64_MAX;

    void useRegisters(RegisterFile& file) {
        m_file = &file;
        m_registers = file.data();
    }

    void setActive(LaneRange range) {
        m_range = range;
        m_warps = range.warps();
        m_isContiguous = true;
    }

    void setActive(const LaneMask& lanes) {
        m_range = lanes.any() ? LaneRange{lanes.first(), lanes.end()} : LaneRange{};
        m_warps = lanes.warps();
        m_isContiguous = lanes.fills(m_range);
        m_mask = lanes;
        m_rangeInMask = m_isContiguous ? m_range : LaneRange{kMaxLanes, 0};
    }

    void deactivate() { setActive(LaneRange{}); }

    void deactivate(const LaneMask& lanes) {
        LaneMask rest = active();
        rest.remove(lanes);
        setActive(rest);
    }

    /// Keeps the registers in a live set from being overwritten in inactive lanes.
    void protect(const std::uint64_t* live) {
        constexpr std::uint64_t kShared = 1ULL << Register::kSharedProtectionBit;
        m_protected |= (live[0] & (kShared - 1)) | kShared;
        m_neededElsewhere.push_back(live);
    }

    std::uint64_t m_protected = 0; ///< By Register::protectionBit.
    std::vector<const std::uint64_t*> m_neededElsewhere;

private:
    [[gnu::noinline]] void writeEachLane(RegisterId id, std::uint64_t value) {
        std::byte* to = write(id);
        if (reg(id).isWide)
            active().forEach([=](unsigned lane) { storeAs(to + 8UL * lane, value); });
        else
            active().forEach([=](unsigned lane) { storeAs(to + 4UL * lane, static_cast<std::uint32_t>(value)); });
    }

    const BlockShape* m_shape;
    RegisterFile* m_file = nullptr;
    Register* m_registers = nullptr;
    LaneRange m_range;
    std::uint32_t m_warps = 0;
    bool m_isContiguous = true;
    // Contiguous lanes have their mask made only when it is asked for.
    mutable LaneRange m_rangeInMask;
    mutable LaneMask m_mask;
    std::vector<std::uint64_t> m_scratch;
};

} // namespace kpad::engine
