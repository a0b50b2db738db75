#pragma once

#include "core/engine/observers/kernel_source.h"

namespace kpad::engine {

/// What an op means to the checks. The engine itself needs none of it, so it is read from the op's instruction.
struct OpFacts {
    enum class Role : std::uint8_t {
        None,
        Fence,
        Barrier,
        ClusterArrival,
        ClusterWait,
        Collective,  ///< A shuffle, a vote or the like, which orders no memory.
        WarpBarrier, ///< One that does.
        Copy,        ///< cp.async
        BulkCopy,
        CommitCopies,
        AwaitCopies,
        Mbarrier,
        Print,
        Free,
    };
    /// How its result takes after its sources.
    enum class Derivation : std::uint8_t {
        None,       ///< It is a good value, whatever they are.
        Value,      ///< It is bad if any of them is.
        Move,       ///< It is its source.
        Sum,        ///< As Value, and it points where its one pointer does.
        Difference, ///< The same, if that is the first.
        Selection,
        And, ///< As Value, unless a good source settles it.
        Or,
        Packing,      ///< It is bad if all of them are.
        Accumulation, ///< As its last source.
        Unset,        ///< The compiler made it up, in place of a variable that was never set.
    };
    /// The threads for which an access is atomic, or a fence holds.
    enum class Scope : std::uint8_t { None, Block, Device };

    Role role = Role::None;
    Derivation derivation = Derivation::None;
    Scope scope = Scope::None;
    bool releases = false; ///< It is a fence as well as an atomic.
    bool acquires = false; ///< It sees what was released at its address.
    bool isVolatile = false;
    bool isCompareAndSwap = false;
    bool isUniformBarrier = false; ///< Every thread of the block must wait at this very one.
    bool isShuffle = false;
    bool pointsByFirstSource = false;  ///< What it touches in shared memory is near where its first source points.
    const NamedArray* array = nullptr; ///< The one that it takes the address of, or accesses by name.
};

struct KernelFacts {
    std::vector<OpFacts> ops;                            ///< By serial.
    std::vector<std::vector<RegisterId>> unsetRegisters; ///< For each routine, those that may be read before a write.
};

/// `unsetLines` are those where the compiler warned that a variable is used before it is set.
KernelFacts factsOf(const DecodedKernel& kernel, const KernelSource& source,
                    const std::vector<ptx::SourceLine>& unsetLines);

} // namespace kpad::engine
