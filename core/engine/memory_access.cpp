#include "core/engine/memory_access.h"

#include "core/engine/block.h"
#include "core/engine/lane_rule.h"

#include <atomic>

namespace kpad::engine {
namespace {

/// Finds each active lane's host memory for one access. A lane that strays from the region of the lane before it
/// takes the slow path, which either finds its region or faults.
class Accessor {
public:
    Accessor(Block& block, const Op& op, std::uint64_t bytes, Access access)
        : m_block(block), m_op(op), m_address(block.reg(op.sources[0])), m_bytes(bytes), m_access(access),
          m_first(op.address(block.registers().valueAt(m_address, block.firstLane()))),
          m_region(block.regionOf(m_first, op.address.space)) {
        if (!m_region.holds(m_first, bytes) || (m_first & (bytes - 1)) != 0 ||
            (access != Access::Read && !m_region.writable))
            block.locate(op, block.firstLane(), m_first, bytes, access);
    }

    bool isOneAddress() const { return m_address.isUniform() && m_region.laneStride == 0; }
    std::byte* first() const { return m_region.at(m_first, m_block.firstLane()); }

    /// If the address is affine and every lane from the first active one to the last is in bounds, calls
    /// visit(lane, count, host, stride) for runs of lanes that cover those, and returns true.
    template <class Visit>
    bool forEachRow(const Visit& visit) const {
        if (m_address.tag == Register::Tag::Vector)
            return false;
        const BlockShape& shape = m_block.shape();
        const std::array steps{m_address.signedStep(0), m_address.signedStep(1), m_address.signedStep(2)};
        const auto magnitude = [&](std::size_t axis) {
            return static_cast<U64>(steps[axis] < 0 ? ~steps[axis] : steps[axis]);
        };
        if ((static_cast<U64>(steps[0] | steps[1] | steps[2]) & (m_bytes - 1)) != 0 ||
            (magnitude(0) | magnitude(1) | magnitude(2)) >= kSlotSize)
            return false;

        const unsigned firstLane = m_block.firstLane();
        const unsigned endLane = m_block.endLane();
        const Dim3 origin = shape.threadIndex(firstLane);
        const auto stride = steps[0] + static_cast<S64>(m_region.laneStride);
        const auto holds = [&](S64 least, S64 greatest) {
            return m_region.holds(m_first + static_cast<U64>(least), m_bytes) &&
                   m_region.holds(m_first + static_cast<U64>(greatest), m_bytes);
        };
        const bool isOneRow = (shape.size[1] == 1 || steps[1] == steps[0] * shape.size[0]) &&
                              (shape.size[2] == 1 || steps[2] == steps[0] * shape.size[0] * shape.size[1]);
        if (isOneRow || origin[0] + (endLane - firstLane) <= shape.size[0]) {
            if (!holds(0, steps[0] * (endLane - firstLane - 1)))
                return false;
            visit(firstLane, endLane - firstLane, first(), stride);
            return true;
        }

        S64 least = 0;
        S64 greatest = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool isOutermost = axis == 2 || (axis == 1 && shape.size[2] == 1);
            const S64 low = isOutermost ? 0 : -steps[axis] * origin[axis];
            const S64 high = steps[axis] * ((isOutermost ? shape.index[axis][endLane - 1] : shape.size[axis] - 1) -
                                            S64{origin[axis]});
            least += std::min(low, high);
            greatest += std::max(low, high);
        }
        if (!holds(least, greatest))
            return false;
        const unsigned width = shape.size[0];
        const unsigned height = shape.size[1];
        const S64 rowStep = steps[1] + static_cast<S64>(m_region.laneStride * width);
        const S64 planeStep = steps[2] - steps[1] * height;
        visit(firstLane, width - origin[0], first(), stride);
        S64 offset = -stride * origin[0];
        std::byte* const host = first();
        for (unsigned lane = firstLane - origin[0] + width, y = origin[1] + 1; lane < endLane; lane += width, ++y) {
            offset += rowStep + (y == height ? planeStep : 0);
            y = y == height ? 0 : y;
            visit(lane, std::min(width, endLane - lane), host + offset, stride);
        }
        return true;
    }

    /// Must be called before a result is written, since that may be the address register.
    void spreadAddresses() { m_lanes = m_block.registers().read(m_address); }

    template <class Visit>
    void forEachLane(const Visit& visit) {
        m_address.isWide ? visitLanes<U64>(visit) : visitLanes<U32>(visit);
    }

private:
    template <class Address, class Visit>
    void visitLanes(const Visit& visit) {
        const Addressing addressing = m_op.address;
        const U64 misalignment = m_bytes - 1;
        const Region region = m_region;
        const U64 last = region.size - m_bytes;
        for (const unsigned warp : BitsOf(m_block.active().warps())) {
            const auto* addresses = m_lanes.warp<Address>(warp);
            const unsigned base = warp * kWarpSize;
            const auto offsetOf = [&](unsigned i) { return addressing(addresses[i]) - region.start; };
            // Both sizes are far below 2^63, so an offset is out of bounds exactly when one of these is negative.
            U64 offsets = 0;
            U64 room = 0;
            for (unsigned i = 0; i < kWarpSize; ++i) {
                offsets |= offsetOf(i);
                room |= last - offsetOf(i);
            }
            const bool allInBounds = static_cast<S64>(offsets | room) >= 0 && (offsets & misalignment) == 0;
            if (allInBounds && m_block.active()[warp] == kFullWarp && region.laneStride == 0) {
#pragma GCC unroll 4
                for (unsigned i = 0; i < kWarpSize; ++i)
                    visit(base + i, region.host + offsetOf(i));
                continue;
            }
            for (const unsigned i : BitsOf(m_block.active()[warp])) {
                const U64 offset = offsetOf(i);
                const bool inBounds = offset <= last && (offset & misalignment) == 0;
                visit(base + i, inBounds ? region.at(region.start + offset, base + i)
                                         : m_block.locate(m_op, base + i, region.start + offset, m_bytes, m_access));
            }
        }
    }

    Block& m_block;
    const Op& m_op;
    Register& m_address;
    U64 m_bytes;
    Access m_access;
    U64 m_first;
    Region m_region;
    LaneSource m_lanes;
};

/// Rows are short, so a fixed chunk that the compiler turns into one vector beats a loop of unknown length.
template <class Step>
void inChunks(unsigned count, const Step& step) {
    constexpr unsigned kChunk = 8;
    std::size_t done = 0;
#pragma GCC unroll 1
    for (; done + kChunk <= count; done += kChunk)
        step(done, std::integral_constant<std::size_t, kChunk>());
#pragma GCC unroll 1
    for (; done < count; ++done)
        step(done, std::integral_constant<std::size_t, 1>());
}

/// A copy through an array on the stack would be written in halves and read whole, which stalls the host's loads.
template <class From, class To, std::size_t length>
void copyChunk(std::byte* __restrict to, const std::byte* __restrict from) {
#pragma GCC unroll 1
    for (std::size_t i = 0; i < length; ++i)
        storeAs(to + i * sizeof(To), static_cast<To>(loadAs<From>(from + i * sizeof(From))));
}

/// The blocks that follow usually want what follows this row, in more streams than the host's prefetcher can track.
void prefetchBeyond(const std::byte* row, std::size_t bytes) {
    constexpr std::size_t kCacheLine = 64;
    const std::uintptr_t ahead = reinterpret_cast<std::uintptr_t>(row) + 2 * std::max(bytes, kCacheLine);
    for (std::size_t at = 0; at < bytes; at += kCacheLine)
        __builtin_prefetch(std::bit_cast<const void*>(ahead + at));
}

template <class T>
void loadRow(Lane<T>* to, unsigned count, const std::byte* from, S64 stride) {
    if (stride == sizeof(T)) {
        inChunks(count, [=](std::size_t at, auto length) {
            copyChunk<T, Lane<T>, length>(reinterpret_cast<std::byte*>(to + at), from + at * sizeof(T));
            asm(""); // Keeps the loop from becoming a call of memcpy.
        });
    } else if (stride == 0) {
        inChunks(count, [to, value = toLane(loadAs<T>(from))](std::size_t at, auto length) {
            std::fill_n(to + at, length(), value);
            asm("");
        });
    } else {
#pragma GCC unroll 4
        for (S64 i = 0; i < count; ++i)
            to[i] = toLane(loadAs<T>(from + i * stride));
    }
}

template <class T>
void storeRow(std::byte* to, S64 stride, unsigned count, const Lane<T>* from) {
    if (stride == sizeof(T)) {
        inChunks(count, [=](std::size_t at, auto length) {
            copyChunk<Lane<T>, T, length>(to + at * sizeof(T), reinterpret_cast<const std::byte*>(from + at));
            asm("");
        });
    } else {
#pragma GCC unroll 4
        for (S64 i = 0; i < count; ++i)
            storeAs(to + i * stride, static_cast<T>(from[i]));
    }
}

template <class T>
void load(Block& block, const Op& op) {
    const std::size_t width = op.results.size();
    block.notePolling(op.polling);
    Accessor accessor(block, op, width * sizeof(T), Access::Read);
    if (accessor.isOneAddress()) {
        for (std::size_t i = 0; i < width; ++i)
            block.writeUniform(op.results[i], toLane(loadAs<T>(accessor.first() + i * sizeof(T))));
        return;
    }

    // Rows also cover the inactive lanes between active ones.
    const bool mayUseRows = block.isContiguous() || std::ranges::all_of(op.results, [&](RegisterId id) {
                                return block.mayOverwrite(block.reg(id));
                            });
    std::array<Lane<T>*, kMaxVectorWidth> results{};
    const auto openResults = [&] {
        for (std::size_t i = 0; i < width; ++i)
            results[i] = reinterpret_cast<Lane<T>*>(block.write(op.results[i]));
    };
    const auto loadRows = [&](unsigned lane, unsigned count, const std::byte* from, S64 stride) {
        if (!results[0])
            openResults();
        if (op.address.space == ptx::Space::Global && stride == static_cast<S64>(width * sizeof(T)))
            prefetchBeyond(from, count * width * sizeof(T));
        loadRow<T>(results[0] + lane, count, from, stride);
        for (std::size_t i = 1; i < width; ++i)
            loadRow<T>(results[i] + lane, count, from + i * sizeof(T), stride);
    };
    if (mayUseRows && accessor.forEachRow(loadRows))
        return;

    accessor.spreadAddresses();
    openResults();
    if (width == 1) {
        accessor.forEachLane(
            [to = results[0]](unsigned lane, const std::byte* from) { to[lane] = toLane(loadAs<T>(from)); });
        return;
    }
    accessor.forEachLane([results, width](unsigned lane, const std::byte* from) {
        for (std::size_t i = 0; i < width; ++i)
            results[i][lane] = toLane(loadAs<T>(from + i * sizeof(T)));
    });
}

/// A source as one array over all the lanes.
template <class T>
const Lane<T>* lanesOf(Block& block, RegisterId id) {
    return reinterpret_cast<const Lane<T>*>(block.registers().readSpread(block.reg(id)));
}

template <class T>
void store(Block& block, const Op& op) {
    const std::size_t width = op.sources.size() - 1;
    Accessor accessor(block, op, width * sizeof(T), Access::Write);
    std::array<const Lane<T>*, kMaxVectorWidth> values{};
    if (block.endLane() - block.firstLane() == 1) {
        for (std::size_t i = 0; i < width; ++i)
            storeAs(accessor.first() + i * sizeof(T),
                    static_cast<T>(block.valueAt(op.sources[i + 1], block.firstLane())));
        return;
    }
    for (std::size_t i = 0; i < width; ++i)
        values[i] = lanesOf<T>(block, op.sources[i + 1]);

    const auto storeRows = [&](unsigned lane, unsigned count, std::byte* to, S64 stride) {
        if (op.address.space == ptx::Space::Global && stride == static_cast<S64>(width * sizeof(T)))
            prefetchBeyond(to, count * width * sizeof(T));
        for (std::size_t i = 0; i < width; ++i)
            storeRow<T>(to + i * sizeof(T), stride, count, values[i] + lane);
    };
    if (block.isContiguous() && accessor.forEachRow(storeRows))
        return;
    accessor.spreadAddresses();
    if (width == 1) {
        accessor.forEachLane(
            [from = values[0]](unsigned lane, std::byte* to) { storeAs(to, static_cast<T>(from[lane])); });
        return;
    }
    accessor.forEachLane([values, width](unsigned lane, std::byte* to) {
        for (std::size_t i = 0; i < width; ++i)
            storeAs(to + i * sizeof(T), static_cast<T>(values[i][lane]));
    });
}

/// Returns the old value.
template <class T>
T updateWord(std::byte* word, const LaneRule& rule, Mode mode, U64 first, U64 second) {
    const std::atomic_ref<T> shared(*reinterpret_cast<T*>(word));
    for (T old = shared.load();;) {
        const std::array<U64, 3> operands{old, first, second};
        const auto updated = static_cast<T>(rule.scalar(mode, operands.data()));
        if (updated == old || shared.compare_exchange_weak(old, updated))
            return old;
    }
}

template <class T>
void atomic(Block& block, const Op& op) {
    block.notePolling(op.polling);
    Accessor accessor(block, op, sizeof(T), Access::Update);
    accessor.spreadAddresses();
    const Lane<T>* first = lanesOf<T>(block, op.sources[1]);
    const Lane<T>* second = lanesOf<T>(block, op.sources.back());
    auto* results = reinterpret_cast<Lane<T>*>(op.results.empty() ? block.scratch() : block.write(op.results[0]));
    const auto rule = op.rule->scalar;

    // Only one host thread ever runs a block, so its shared memory needs no atomic instructions.
    if (op.address.space == ptx::Space::Shared || block.isShared(accessor.first())) {
        accessor.forEachLane([=](unsigned lane, std::byte* word) {
            const std::array<U64, 3> operands{loadAs<T>(word), first[lane], second[lane]};
            storeAs(word, static_cast<T>(rule({}, operands.data())));
            results[lane] = static_cast<T>(operands[0]);
        });
        return;
    }
    accessor.forEachLane([=, &op, mode = op.mode](unsigned lane, std::byte* word) {
        results[lane] = updateWord<T>(word, *op.rule, mode, first[lane], second[lane]);
    });
}

/// Counters and histograms make this by far the commonest atomic, and it needs neither a rule nor a retry.
template <class T>
void atomicIntegerAdd(Block& block, const Op& op) {
    block.notePolling(op.polling);
    Accessor accessor(block, op, sizeof(T), Access::Update);
    accessor.spreadAddresses();
    const T* addends = lanesOf<T>(block, op.sources[1]);
    auto* results = reinterpret_cast<T*>(op.results.empty() ? block.scratch() : block.write(op.results[0]));
    if (op.address.space == ptx::Space::Shared) {
        accessor.forEachLane([=](unsigned lane, std::byte* word) {
            const T old = loadAs<T>(word);
            storeAs<T>(word, old + addends[lane]);
            results[lane] = old;
        });
        return;
    }
    accessor.forEachLane([=](unsigned lane, std::byte* word) {
        const std::atomic_ref<T> counter(*reinterpret_cast<T*>(word));
        results[lane] = addends[lane] == 0 ? counter.load() : counter.fetch_add(addends[lane]);
    });
}

} // namespace

void updateAtomically(std::byte* word, const std::byte* operand, unsigned bytes, const LaneRule& rule) {
    if (bytes == 2)
        updateWord<U16>(word, rule, {}, loadAs<U16>(operand), 0);
    else if (bytes == 4)
        updateWord<U32>(word, rule, {}, loadAs<U32>(operand), 0);
    else
        updateWord<U64>(word, rule, {}, loadAs<U64>(operand), 0);
}

HandlerVariants loadHandler(ptx::Type type) {
    switch (sizeOf(type)) {
    case 1: return isSigned(type) ? kVariants<load<S8>> : kVariants<load<U8>>;
    case 2: return isSigned(type) ? kVariants<load<S16>> : kVariants<load<U16>>;
    case 4: return kVariants<load<U32>>;
    default: return kVariants<load<U64>>;
    }
}

HandlerVariants storeHandler(ptx::Type type) {
    switch (sizeOf(type)) {
    case 1: return kVariants<store<U8>>;
    case 2: return kVariants<store<U16>>;
    case 4: return kVariants<store<U32>>;
    default: return kVariants<store<U64>>;
    }
}

HandlerVariants atomicIntegerAddHandler(ptx::Type type) {
    return sizeOf(type) == 4 ? kVariants<atomicIntegerAdd<U32>> : kVariants<atomicIntegerAdd<U64>>;
}

HandlerVariants atomicHandler(ptx::Type type) {
    switch (sizeOf(type)) {
    case 2: return kVariants<atomic<U16>>;
    case 4: return kVariants<atomic<U32>>;
    default: return kVariants<atomic<U64>>;
    }
}

} // namespace kpad::engine
