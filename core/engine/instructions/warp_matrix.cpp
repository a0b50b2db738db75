#include "core/engine/instructions/matrix.h"

namespace kpad::engine {
namespace {

using ptx::Type;

struct Product {
    MatrixShape shape;
    unsigned count = 1;                ///< Of independent products, whose matrices lie one below another.
    std::array<Fragment, 4> fragments; ///< d, a, b and c.
    bool differences = false;
};

void multiplyInWarps(Block& block, const Op& op) {
    const auto& product = std::any_cast<const Product&>(op.detail);
    const auto& [d, a, b, c] = product.fragments;
    const auto [m, n, k] = product.shape;
    const auto sources = readSources(block, op);
    std::array<std::vector<double>, 3> matrices;
    for (const unsigned warp : BitsOf(block.active().warps())) {
        a.gather(sources, warp, matrices[0]);
        b.gather(std::span(sources).subspan(a.registers), warp, matrices[1]);
        c.gather(std::span(sources).subspan(a.registers + b.registers), warp, matrices[2]);
        for (std::size_t i = 0; i < product.count; ++i)
            multiplyMatrices(block.launch().options.isa, product.shape, &matrices[0][i * m * k],
                             &matrices[1][i * k * n], &matrices[2][i * m * n], product.differences);
        d.scatter(block, op.results, warp, matrices[2], op.mode.saturate);
    }
}

/// mma.m8n8k4 on halves is four products, each in two quads of lanes.
Fragment quadPairFragment(const Lowering& lowering, MatrixRole role, const MatrixElement* element,
                          std::size_t registers, bool isRowMajor) {
    const bool isAccumulator = role == MatrixRole::Accumulator;
    Fragment fragment{element, role == MatrixRole::B ? 16U : 32U, role == MatrixRole::A ? 4U : 8U,
                      static_cast<unsigned>(registers)};
    const unsigned parts = fragment.partsPerRegister();
    if (registers * parts != (isAccumulator ? 8 : 4) || !element->encode)
        lowering.refuse("its registers do not suit its shape and types");
    for (unsigned slot = 0; slot < registers * kWarpSize * parts; ++slot) {
        const unsigned lane = slot / parts % kWarpSize;
        const unsigned i = slot / parts / kWarpSize * parts + slot % parts;
        const unsigned upper = lane / 16 * 4;
        unsigned row = isRowMajor ? lane % 4 : i;
        unsigned column = isRowMajor ? i : lane % 4;
        if (isAccumulator && element->bits == 32) {
            row = (lane & 1) + (i & 2);
            column = (i & 4) + (lane & 2) + (i & 1);
        }
        (role == MatrixRole::B ? column : row) += upper;
        fragment.places.push_back(
            static_cast<U16>((lane % 16 / 4 * fragment.rows / 4 + row) * fragment.columns + column));
    }
    return fragment;
}

void lowerProduct(Lowering& lowering) {
    lowering.expectOperands(4);
    auto elements = matrixElements(lowering);
    if (elements.size() == 2) // wmma names no types for halves.
        elements.insert(elements.begin() + 1, 2, &halfElement());
    if (elements.size() != 4)
        lowering.refuse("it does not name its types");
    Product product{.shape = matrixShape(lowering), .differences = lowering.has("xor")};
    product.count = product.shape.k == 4 && elements[1]->bits == 16 ? 4 : 1;
    if (product.count == 4 && product.shape.m * product.shape.n != 64)
        lowering.refuse();
    std::vector<bool> isRowMajor{true};
    for (const std::string& modifier : lowering.instruction().modifiers)
        if (modifier == "row" || modifier == "col")
            isRowMajor.push_back(modifier == "row");
    isRowMajor.resize(4, true);

    Registers sources;
    for (std::size_t i = 0; i < 4; ++i) {
        const MatrixRole role = i == 1 ? MatrixRole::A : i == 2 ? MatrixRole::B : MatrixRole::Accumulator;
        const std::size_t count = lowering.elements(lowering.operand(i)).size();
        product.fragments[i] = product.count == 4 ? quadPairFragment(lowering, role, elements[i], count, isRowMajor[i])
                                                  : standardFragment(lowering, role, product.shape, elements[i], count);
        if (i != 0)
            std::ranges::copy(lowering.sources(i, product.fragments[i].registerType()), std::back_inserter(sources));
    }
    emitWarpGathering(lowering);
    Op& op = lowering.emit(multiplyInWarps, lowering.destinations(0, product.fragments[0].registerType()), sources);
    op.mode = lowering.mode();
    op.detail = std::move(product);
}

/// wmma.load and wmma.store. The sources are the address, the stride in elements, and for a store the fragment.
/// The mode's variant is 1 for a column-major matrix.
void transferFragment(Block& block, const Op& op) {
    const auto& fragment = std::any_cast<const Fragment&>(op.detail);
    const unsigned bits = fragment.element->bits;
    const unsigned parts = fragment.partsPerRegister();
    const U64 bytes = std::max(bits / 8, 1U);
    block.active().forEach([&](unsigned lane) {
        const U64 start = block.valueAt(op.sources[0], lane);
        const U64 stride = block.valueAt(op.sources[1], lane);
        // An observer learns of an access only through locate.
        const Region region = block.observer() ? Region() : block.regionOf(start, ptx::Space::Generic);
        for (std::size_t r = 0; r < fragment.registers; ++r) {
            U64 word = op.results.empty() ? block.valueAt(op.sources[2 + r], lane) : 0;
            for (unsigned part = 0; part < parts; ++part) {
                const unsigned place = fragment.places[(r * kWarpSize + lane % kWarpSize) * parts + part];
                const U64 row = place / fragment.columns;
                const U64 column = place % fragment.columns;
                const U64 bit = (op.mode.variant == 1 ? column * stride + row : row * stride + column) * bits;
                const U64 address = start + bit / 8;
                U64 value = word >> (part * bits);
                if (op.results.empty()) {
                    std::memcpy(block.locate(op, lane, address, bytes, Access::Write), &value, bytes);
                } else {
                    std::memcpy(&value,
                                region.holds(address, bytes) ? region.at(address, lane)
                                                             : block.locate(op, lane, address, bytes, Access::Read),
                                bytes);
                    word |= (value >> (bit % 8) & UINT64_MAX >> (64 - bits)) << (part * bits);
                }
            }
            if (!op.results.empty())
                block.writeLane(op.results[r], lane, word);
        }
    });
}

void lowerTransfer(Lowering& lowering) {
    lowering.expectOperands(2, 3);
    const bool isStore = lowering.has("store");
    const std::size_t data = isStore ? 1 : 0;
    const auto elements = matrixElements(lowering);
    if (elements.size() != 1)
        lowering.refuse("it does not name its type");
    const MatrixRole role =
        isStore || lowering.has("c") ? MatrixRole::Accumulator : static_cast<MatrixRole>(lowering.choice({"a", "b"}));
    Fragment fragment = standardFragment(lowering, role, matrixShape(lowering), elements[0],
                                         lowering.elements(lowering.operand(data)).size());
    const std::uint32_t isColumnMajor = lowering.choice({"row", "col"});
    Registers sources{lowering.genericAddress(1 - data, lowering.space()),
                      lowering.operandCount() == 3
                          ? lowering.source(2, Type::U32)
                          : lowering.constant(isColumnMajor != 0 ? fragment.rows : fragment.columns)};
    if (isStore)
        std::ranges::copy(lowering.sources(data, fragment.registerType()), std::back_inserter(sources));
    emitWarpGathering(lowering);
    Op& op = lowering.emit(transferFragment,
                           isStore ? Registers() : lowering.destinations(data, fragment.registerType()), sources);
    op.mode.variant = isColumnMajor;
    op.detail = std::move(fragment);
}

/// An 8×8 matrix of 16-bit elements, which is also a warp's 32 words in order.
using Tile = std::array<U16, 64>;

Tile transposed(const Tile& tile, bool transposes = true) {
    Tile result = tile;
    for (std::size_t i = 0; transposes && i < tile.size(); ++i)
        result[i] = tile[i % 8 * 8 + i / 8];
    return result;
}

void writeTile(Block& block, RegisterId result, unsigned warp, const Tile& tile) {
    const auto words = std::bit_cast<std::array<U32, kWarpSize>>(tile);
    blendWarp(reinterpret_cast<U32*>(block.write(result)) + std::size_t{warp} * kWarpSize, words.data(),
              block.active()[warp]);
}

Tile readTile(const LaneSource& source, unsigned warp) {
    return loadAs<Tile>(source.warp<std::byte>(warp));
}

/// ldmatrix and stmatrix: lane 8i + r gives the address of row r of tile i. The mode's variant is 1 to transpose.
void transferTiles(Block& block, const Op& op) {
    constexpr std::size_t kRowBytes = 16;
    const bool isStore = op.results.empty();
    const auto sources = readSources(block, op);
    for (const unsigned warp : BitsOf(block.active().warps())) {
        for (unsigned i = 0; i < (isStore ? op.sources.size() - 1 : op.results.size()); ++i) {
            Tile tile = isStore ? transposed(readTile(sources[1 + i], warp), op.mode.variant == 1) : Tile();
            for (std::size_t row = 0; row < 8; ++row) {
                const auto lane = static_cast<unsigned>(warp * kWarpSize + 8 * i + row);
                std::byte* memory = block.locate(op, lane, sources[0].lane<U64>(lane), kRowBytes,
                                                 isStore ? Access::Write : Access::Read);
                isStore ? std::memcpy(memory, &tile[8 * row], kRowBytes)
                        : std::memcpy(&tile[8 * row], memory, kRowBytes);
            }
            if (!isStore)
                writeTile(block, op.results[i], warp, transposed(tile, op.mode.variant == 1));
        }
    }
}

void lowerTileTransfer(Lowering& lowering) {
    lowering.expectOperands(2);
    const bool isStore = lowering.instruction().opcode == "stmatrix";
    const Registers data = isStore ? lowering.sources(1, Type::B32) : lowering.destinations(0, Type::B32);
    if (data.size() != 1U << lowering.choice({"x1", "x2", "x4"}))
        lowering.refuse("it has the wrong number of registers");
    Registers sources{lowering.genericAddress(isStore ? 0 : 1, lowering.space())};
    if (isStore)
        sources.insert(sources.end(), data.begin(), data.end());
    emitWarpGathering(lowering);
    lowering.emit(transferTiles, isStore ? Registers() : data, sources).mode.variant = lowering.has("trans") ? 1 : 0;
}

void transposeTile(Block& block, const Op& op) {
    const LaneSource source = readSources(block, op).front();
    for (const unsigned warp : BitsOf(block.active().warps()))
        writeTile(block, op.results[0], warp, transposed(readTile(source, warp)));
}

void lowerTranspose(Lowering& lowering) {
    emitWarpGathering(lowering);
    lowering.emit(transposeTile, {lowering.destination(0, Type::B32)}, {lowering.source(1, Type::B32)});
}

} // namespace

InstructionDefs warpMatrixInstructions() {
    constexpr InstructionFacts kAccumulates{.derivation = Derivation::Accumulation};
    constexpr InstructionFacts kByWarp{Role::None, Derivation::Sum, MemoryUse::ByWarp, Pipe::Memory};
    constexpr InstructionFacts kByLane{Role::None, Derivation::Sum, MemoryUse::ByLane, Pipe::Memory};
    static constexpr std::string_view kProduct =
        "m8n* m16n* m32n* row col rn satfinite e4m3 e5m2 s4 u4 b1 xor and popc";
    static constexpr std::string_view kTransfer = "a b c m8n* m16n* m32n* row col global shared shared::cta s4 u4 b1";
    static constexpr std::string_view kTiles = "x1 x2 x4 trans shared shared::cta";
    const Forms halves = ofTypes(kOnly<Type::B16>);
    return {
        {"mma.sync.aligned",
         kProduct,
         "d = a × b + c, on matrices spread over a warp's registers.",
         {},
         lowerProduct,
         kAccumulates},
        {"wmma.mma.sync.aligned", kProduct, "The same, on fragments from wmma.load.", {}, lowerProduct, kAccumulates},
        {"wmma.load.sync.aligned", kTransfer, "Loads a warp's fragment of a matrix.", {}, lowerTransfer, kByWarp},
        {"wmma.store.d.sync.aligned", kTransfer, "Stores a warp's fragment of a result.", {}, lowerTransfer, kByWarp},
        {"ldmatrix.sync.aligned.m8n8", kTiles, "Loads 8×8 tiles from rows in shared memory.", halves, lowerTileTransfer,
         kByLane},
        {"stmatrix.sync.aligned.m8n8", kTiles, "Stores 8×8 tiles to rows in shared memory.", halves, lowerTileTransfer,
         kByLane},
        {"movmatrix.sync.aligned.m8n8.trans", "", "Transposes an 8×8 tile across a warp.", halves, lowerTranspose},
    };
}

} // namespace kpad::engine
