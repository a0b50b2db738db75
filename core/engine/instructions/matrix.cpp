#include "core/engine/instructions/matrix.h"

#include "core/engine/instructions/float_rule.h"

#include <cstdio>

namespace kpad::engine {
namespace {

template <unsigned bits>
double signedValue(U64 value) {
    return static_cast<double>(static_cast<S64>(value << (64 - bits)) >> (64 - bits));
}

double unsignedValue(U64 value) {
    return static_cast<double>(value);
}

U64 encodeInteger(double value, bool saturates) {
    return static_cast<U32>(static_cast<S64>(
        std::isnan(value) ? 0 : std::clamp(value, saturates ? -0x1p31 : -0x1p62, saturates ? 0x1p31 - 1 : 0x1p62)));
}

constexpr MatrixElement kElements[] = {
    {"f16", 16, [](U64 bits) -> double { return halfToFloat(static_cast<U32>(bits)); },
     [](double value, bool) -> U64 { return kHalf.encode(value); }},
    {"f32", 32, [](U64 bits) -> double { return fromLane<float>(static_cast<U32>(bits)); },
     [](double value, bool) -> U64 {
         return toLane(FloatCodec<ptx::Type::F32>::store({}, static_cast<float>(value)));
     }},
    {"f64", 64, fromLane<double>, [](double value, bool) { return toLane(value); }},
    {"s32", 32, signedValue<32>, encodeInteger},
    {"bf16", 16, [](U64 bits) -> double { return fromLane<float>(static_cast<U32>(bits) << 16); }},
    {"tf32", 32, [](U64 bits) -> double { return fromLane<float>(static_cast<U32>(bits) & 0xffffe000); }},
    {"e4m3", 8, [](U64 bits) { return kE4M3.decode(static_cast<U32>(bits)); }},
    {"e5m2", 8, [](U64 bits) { return kE5M2.decode(static_cast<U32>(bits)); }},
    {"s8", 8, signedValue<8>},
    {"s4", 4, signedValue<4>},
    {"u8", 8, unsignedValue},
    {"u4", 4, unsignedValue},
    {"b1", 1, unsignedValue},
};

void multiply(MatrixShape shape, const double* __restrict a, const double* __restrict b, double* __restrict sum,
              bool differences) {
    for (std::size_t row = 0; row < shape.m; ++row) {
        for (std::size_t inner = 0; inner < shape.k; ++inner) {
            // For bits, x xor y is x + y - 2xy.
            const double x = a[row * shape.k + inner];
            const double factor = differences ? 1 - 2 * x : x;
            double* line = sum + row * shape.n;
            for (std::size_t column = 0; column < shape.n; ++column)
                line[column] = std::fma(factor, b[inner * shape.n + column], line[column]);
            for (std::size_t column = 0; differences && column < shape.n; ++column)
                line[column] += x;
        }
    }
}

} // namespace

const MatrixElement& halfElement() {
    return kElements[0];
}

std::vector<const MatrixElement*> matrixElements(const Lowering& lowering) {
    std::vector<const MatrixElement*> elements;
    for (const std::string& modifier : lowering.instruction().modifiers)
        if (const MatrixElement* element = findNamed(kElements, modifier))
            elements.push_back(element);
    return elements;
}

MatrixShape matrixShape(const Lowering& lowering) {
    MatrixShape shape;
    for (const std::string& modifier : lowering.instruction().modifiers) {
        // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): three digits cannot overflow.
        const bool isShape = std::sscanf(modifier.c_str(), "m%2un%3uk%3u", &shape.m, &shape.n, &shape.k) == 3;
        if (isShape && shape.m * shape.n * shape.k != 0 && shape.m % 8 == 0 && shape.n % 8 == 0 &&
            std::max({shape.m, shape.n, shape.k}) <= 256)
            return shape;
    }
    lowering.refuse("it has no valid shape");
}

Fragment standardFragment(const Lowering& lowering, MatrixRole role, MatrixShape shape, const MatrixElement* element,
                          std::size_t registers) {
    Fragment fragment{element, role == MatrixRole::B ? shape.k : shape.m, role == MatrixRole::A ? shape.k : shape.n,
                      static_cast<unsigned>(registers)};
    const unsigned parts = fragment.partsPerRegister();
    const unsigned run = role == MatrixRole::Accumulator ? 2 : parts; // The neighbours in a row that one lane holds.
    const unsigned tilesAlongRun = (role == MatrixRole::Accumulator ? shape.n : shape.k) / (4 * run);
    const unsigned tilesAcross = (role == MatrixRole::B ? shape.n : shape.m) / 8;
    const unsigned perLane = fragment.rows * fragment.columns / kWarpSize;
    if (perLane == 0 || tilesAlongRun * tilesAcross * run != perLane || registers * parts < perLane ||
        registers > 128 || (role == MatrixRole::Accumulator && !element->encode))
        lowering.refuse("its registers do not suit its shape and types");

    for (unsigned slot = 0; slot < registers * kWarpSize * parts; ++slot) {
        const unsigned lane = slot / parts % kWarpSize;
        const unsigned index = (slot / parts / kWarpSize * parts + slot % parts) % perLane;
        const unsigned tile = index / run;
        const unsigned across = lane / 4 + 8 * (role == MatrixRole::B ? tile / tilesAlongRun : tile % tilesAcross);
        const unsigned along = index % run + run * (lane % 4) +
                               4 * run * (role == MatrixRole::B ? tile % tilesAlongRun : tile / tilesAcross);
        fragment.places.push_back(static_cast<U16>(role == MatrixRole::B ? along * fragment.columns + across
                                                                         : across * fragment.columns + along));
    }
    return fragment;
}

// Backwards, so that where registers repeat, the first ones count.
void Fragment::gather(std::span<const LaneSource> sources, unsigned warp, std::vector<double>& matrix) const {
    matrix.resize(std::size_t{rows} * columns);
    const unsigned parts = partsPerRegister();
    const U64 mask = UINT64_MAX >> (64 - element->bits);
    for (std::size_t r = registers; r-- > 0;) {
        const U16* place = &places[r * kWarpSize * parts];
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
            const U64 word = element->bits == 64 ? sources[r].warp<U64>(warp)[lane] : sources[r].warp<U32>(warp)[lane];
            for (unsigned part = 0; part < parts; ++part)
                matrix[*place++] = element->decode(word >> (part * element->bits) & mask);
        }
    }
}

void Fragment::scatter(Block& block, const Registers& results, unsigned warp, const std::vector<double>& matrix,
                       bool saturates) const {
    const unsigned parts = partsPerRegister();
    for (std::size_t r = 0; r < registers; ++r) {
        std::byte* lanes = block.write(results[r]);
        for (const unsigned lane : BitsOf(block.active()[warp])) {
            U64 word = 0;
            for (unsigned part = 0; part < parts; ++part)
                word |= element->encode(matrix[places[(r * kWarpSize + lane) * parts + part]], saturates)
                        << (part * element->bits);
            const std::size_t index = std::size_t{warp} * kWarpSize + lane;
            element->bits == 64 ? storeAs(lanes + 8 * index, word) : storeAs(lanes + 4 * index, static_cast<U32>(word));
        }
    }
}

void multiplyMatrices(HostIsa isa, MatrixShape shape, const double* a, const double* b, double* sum, bool differences) {
    kVariants<multiply>[isa](shape, a, b, sum, differences);
}

std::vector<LaneSource> readSources(Block& block, const Op& op) {
    std::vector<LaneSource> sources;
    sources.reserve(op.sources.size());
    for (const RegisterId id : op.sources)
        sources.push_back(block.registers().read(block.reg(id)));
    return sources;
}

} // namespace kpad::engine
