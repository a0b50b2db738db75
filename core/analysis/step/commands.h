#pragma once

#include "core/analysis/reports.h"

// What a stepper is told, and what it shows.
namespace kpad::analysis {

struct Breakpoint {
    SourceLine place;
    std::string condition; ///< Such as "blockIdx.x == 3 && threadIdx.y == 0"; empty for every thread.

    bool operator==(const Breakpoint&) const = default;
};

/// Throws an error that says what is wrong with a breakpoint's condition, if anything is.
void checkCondition(const std::string& condition);

struct StepCommand {
    enum class Kind : std::uint8_t {
        Line,     ///< This and the next three move one warp, and others only while that waits for them.
        OverLine, ///< It does not stop in a function that the line calls.
        Instruction,
        ToBarrier,
        Continue,
        GoTo,
        Look, ///< Only chooses the warp to show.
    };

    Kind kind = Kind::Line;
    unsigned warp = 0;
    std::vector<Breakpoint> breakpoints;
    ExecutionPoint target;

    bool operator==(const StepCommand&) const = default;
};

struct StepView {
    static constexpr std::size_t kMaxSharedElements = 16384;
    static constexpr std::size_t kMaxRows = 256;

    /// A value in each lane of the warp; empty where it has none yet.
    struct Row {
        std::string name;
        std::vector<std::string> values = std::vector<std::string>(kWarpSize);
    };
    struct SharedArray {
        std::string name;
        std::uint64_t columns = 0;
        bool isFlat = true;
        std::vector<std::string> values; ///< Empty where nothing has been written.
    };

    bool isOver = false; ///< Then only `news` is set.
    std::string news;    ///< Why it stopped, if that needs saying.
    std::string kernel;  ///< With its launch and its step, where there are several.
    Dim3 block{};
    unsigned warp = 0;
    std::optional<unsigned> lane; ///< The one that it stopped for.
    std::uint32_t activeLanes = 0;
    SourceLine place;
    int ptxLine = 0;
    std::vector<Dim3> threads;      ///< Each lane's threadIdx.
    std::vector<std::string> warps; ///< Where each of the block's warps stands or waits.
    std::vector<Row> variables;
    std::vector<Row> registers; ///< The latest written first.
    std::vector<SharedArray> shared;
};

} // namespace kpad::analysis
