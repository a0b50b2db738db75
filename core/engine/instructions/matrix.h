#pragma once

#include "core/engine/block.h"
#include "core/engine/lowering.h"

// A tensor-core instruction gathers its matrices as doubles, which hold every element and nearly every sum exactly,
// and rounds once at the end. A GPU keeps fewer bits along the way, so its floating-point results differ slightly.

namespace kpad::engine {

struct MatrixElement {
    std::string_view name;
    unsigned bits;
    double (*decode)(U64 bits);
    U64 (*encode)(double value, bool saturates); ///< Null unless it can be an accumulator.
};

const MatrixElement& halfElement();
/// The element types among an instruction's modifiers, in order.
std::vector<const MatrixElement*> matrixElements(const Lowering& lowering);

struct MatrixShape {
    unsigned m = 0;
    unsigned n = 0;
    unsigned k = 0;
};

/// From a modifier such as m16n8k16.
MatrixShape matrixShape(const Lowering& lowering);

enum class MatrixRole : std::uint8_t { A, B, Accumulator };

/// Which element of a row-major matrix each part of each lane's registers holds.
struct Fragment {
    const MatrixElement* element = nullptr;
    unsigned rows = 0;
    unsigned columns = 0;
    unsigned registers = 0;
    std::vector<U16> places; ///< By register, then lane, then part.

    unsigned partsPerRegister() const { return std::max(32 / element->bits, 1U); }
    ptx::Type registerType() const { return element->bits == 64 ? ptx::Type::B64 : ptx::Type::B32; }

    void gather(std::span<const LaneSource> sources, unsigned warp, std::vector<double>& matrix) const;
    /// Writes the active lanes of a warp.
    void scatter(Block& block, const Registers& results, unsigned warp, const std::vector<double>& matrix,
                 bool saturates) const;
};

/// The layout that mma and wgmma use for all their shapes but one: tiles of eight rows, a row to four lanes.
/// Refuses the instruction unless it has the registers for that; spare ones repeat the first.
Fragment standardFragment(const Lowering& lowering, MatrixRole role, MatrixShape shape, const MatrixElement* element,
                          std::size_t registers);

/// sum += a × b, or with `differences` the count of bits that differ.
void multiplyMatrices(HostIsa isa, MatrixShape shape, const double* a, const double* b, double* sum, bool differences);

std::vector<LaneSource> readSources(Block& block, const Op& op);

} // namespace kpad::engine
