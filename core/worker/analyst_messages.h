#pragma once

#include "core/engine/observers/step/commands.h"
#include "core/worker/messages.h"

// What is said to an analyst. It is given a run first, and every later request is about that.
namespace kpad::worker {

struct OpenRun {
    static constexpr std::string_view kName = "open";
    using Reply = Nothing;
    Run run;
};

struct CheckReport {
    std::vector<engine::Finding> findings;
    std::optional<Failure> failure;   ///< Why it did not reach the end.
    std::vector<SourceLine> badReads; ///< Where a bad value was read, whatever became of it.
    std::uint64_t memoryBytes = 0;    ///< Of the cells for global memory.
    double milliseconds = 0;
};

struct CheckRun {
    static constexpr std::string_view kName = "check";
    using Reply = CheckReport;
    std::vector<SourceLine> unsetLines;
};

struct ProfileReport {
    std::vector<engine::LaunchProfile> launches;
    double milliseconds = 0;
};

struct ProfileRun {
    static constexpr std::string_view kName = "profile";
    using Reply = ProfileReport;
};

struct MapWriters {
    static constexpr std::string_view kName = "writers";
    using Reply = engine::WriterMap;
    std::size_t buffer = 0;
};

struct TraceElement {
    static constexpr std::string_view kName = "trace";
    using Reply = engine::ElementOrigin;
    std::size_t buffer = 0;
    std::uint64_t byte = 0;
};

/// Every command from the start of the run. An analyst that has been sent one takes no other kind of request.
struct Step {
    static constexpr std::string_view kName = "step";
    using Reply = engine::StepView;
    std::vector<engine::StepCommand> script;
};

} // namespace kpad::worker
