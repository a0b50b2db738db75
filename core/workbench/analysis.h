#pragma once

#include "core/workbench/workbench.h"
#include "core/worker/analyst.h"

// A bound result, run again on the CPU engine under an observer. Each of these waits, and throws if it cannot be done.
namespace kpad {

struct AnalysisOptions {
    worker::RunOptions run; ///< Of an ordinary run; an observed one is given ten times as long.
    std::stop_token stop;
    std::function<void(double)> onProgress;
};

struct Check {
    std::vector<engine::Finding> findings;
    std::vector<std::string> notes;
    std::optional<worker::Failure> failure; ///< Why part of the run went unchecked, unless a finding says so.
    std::uint64_t memoryBytes = 0;
    double milliseconds = 0;

    /// "2 findings", "No findings."
    std::string summary() const;
    /// One for each finding, and a note at the other side of each race.
    std::vector<Diagnostic> diagnostics() const;
};

Check checkKernels(Workbench& workbench, const Result& bound, const AnalysisOptions& options);
/// Whether a check of the run would be over before the user has read its outputs.
bool isQuickToCheck(const Result& ran);

struct Profile {
    static constexpr std::string_view kCaveat =
        "Counted in the PTX, over every block. A GPU runs the SASS that is made from it, which may differ.";

    std::vector<engine::LaunchProfile> launches;
    double milliseconds = 0;

    engine::Counters total(std::size_t launch) const;
    /// The loads and stores of global and shared memory that ran.
    std::vector<const engine::InstructionProfile*> accesses() const;
    /// The one of those that wastes most in all, on one line or on any. Null if there is none.
    const engine::InstructionProfile* worstAccess(const std::optional<SourceLine>& line = {}) const;
    /// Of one launch, or of them all.
    std::map<SourceLine, engine::Counters> byLine(std::optional<std::size_t> launch = {}) const;
};

Profile profileKernels(const Result& bound, const AnalysisOptions& options);

struct CounterCell {
    std::string text; ///< Empty if there is nothing to say.
    bool showsWaste = false;
};

std::vector<std::string_view> counterHeadings();
/// One under each heading.
std::vector<CounterCell> counterCells(const engine::Counters& counters);
/// The counters in sentences, one a line.
std::string describeCounters(const engine::Counters& counters);

engine::WriterMap mapWriters(const Result& bound, std::size_t buffer, const AnalysisOptions& options);

/// Its point can be stepped to.
engine::ElementOrigin traceElement(Workbench& workbench, const Result& bound, std::size_t buffer, std::uint64_t byte,
                                   const AnalysisOptions& options);

/// Null for a .ptx source, for one that compiles only with the optimiser, and where it is too large to be of use.
std::shared_ptr<const Program> debugBuildOf(Workbench& workbench, const Result& bound, const std::stop_token& stop);
worker::Analyst analystFor(const Program& build, const Result& bound, const worker::RunOptions& options);

/// For kpad: an ordinary run on the CPU engine, and then the check or the profile. Neither throws.
Result runAndCheck(Workbench& workbench, Request request);
Result runAndProfile(Workbench& workbench, Request request);

} // namespace kpad
