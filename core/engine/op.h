#pragma once

#include "core/data/float_format.h"
#include "core/engine/host_isa.h"
#include "core/engine/register_file.h"
#include "core/ptx/module.h"

#include <any>

namespace kpad::engine {

class Block;
struct Op;

using Handler = void (*)(Block&, const Op&);
using HandlerVariants = Variants<Block&, const Op&>;

/// The modifiers that a rule reads at run time.
struct Mode {
    Rounding rounding = Rounding::Nearest;
    bool flush = false;    ///< .ftz
    bool saturate = false; ///< .sat or .satfinite
    bool relu = false;
    std::uint32_t variant = 0; ///< Means what the instruction's own lowering says.

    bool altersFloats() const { return flush || saturate || relu; }
};

constexpr std::size_t kMaxRuleOperands = 4;

struct LaneCall {
    std::byte* result;
    std::array<LaneSource, kMaxRuleOperands> sources;
    std::uint32_t warps;
    Mode mode;
};

/// When a rule takes affine operands to an affine result.
enum class Linearity : std::uint8_t {
    Never,
    Always,
    Product,     ///< If one of the first two operands is uniform.
    LastUniform, ///< If the last operand is uniform.
    Widening,    ///< As for a product, and if no 32-bit operand wraps within the block.
    Ordered,     ///< If a < b in every lane or in none.
    Unequal,     ///< If a < b in every lane, or a > b in every lane.
};

/// One scalar rule, compiled for each way in which registers hold their values.
struct LaneRule {
    std::uint64_t (*scalar)(Mode, const std::uint64_t* operands);
    void (*affine)(Mode, const Affine* const* operands, Register& target);
    Variants<const LaneCall&> lanes;
    std::size_t arity;
    ptx::Type result;
    std::array<ptx::Type, kMaxRuleOperands> operands;
    Linearity linearity;
};

/// One warp's part in a shuffle, a vote or the like.
struct WarpCall {
    Mode mode;
    std::uint32_t lanes;          ///< Those that need results.
    std::uint32_t present;        ///< Those that have not exited.
    const std::uint32_t* members; ///< Each lane's member mask.
    std::array<const std::uint32_t*, 3> sources;
    std::array<std::array<std::uint32_t, kWarpSize>, 2> results;
};

using WarpRule = void (*)(WarpCall&);

enum class Flow : std::uint8_t {
    Next,
    Branch, ///< To one of `targets`.
    Pause,  ///< Its lanes may wait while others run, and then go on to the next op.
    Leave,
};

/// How an op turns its first source into a generic address: window + ((source + offset) & mask).
struct Addressing {
    std::uint64_t offset = 0;
    std::uint64_t mask = UINT64_MAX;
    std::uint64_t window = 0;
    ptx::Space space = ptx::Space::Generic;

    std::uint64_t operator()(std::uint64_t source) const { return window + ((source + offset) & mask); }
};

/// A decoded step. A PTX instruction becomes any number of them.
struct Op {
    Handler run = nullptr;
    RegisterId guard = kNoRegister;
    bool guardNegated = false;
    Flow flow = Flow::Next;
    bool isPure = false;      ///< Its result depends on its sources alone.
    std::uint8_t polling = 0; ///< How strongly it suggests that the loop around it waits for another thread.
    Mode mode;
    std::vector<RegisterId> results;
    std::vector<RegisterId> sources;
    const LaneRule* rule = nullptr;
    void (*lanes)(const LaneCall&) = nullptr; ///< The rule's loop for this host.
    WarpRule warpRule = nullptr;
    Addressing address;
    std::vector<std::uint32_t> targets;
    std::vector<std::uint64_t> constants; ///< Whatever else its handler needs.
    std::any detail;                      ///< The same, where numbers will not do.
    const ptx::Instruction* instruction = nullptr;
};

} // namespace kpad::engine
