#pragma once

#include "core/session/kernel_session.h"
#include "core/workers/analysis_worker.h"

// A bound stage, run again on the CPU engine under an observer. Each of these waits, and throws if it cannot be done.
namespace kpad {

struct AnalysisOptions {
    worker::RunOptions run; ///< Of an ordinary run; an observed one is given ten times as long.
    std::stop_token stop;
    std::function<void(double)> onProgress;
    bool hasFaulted = false; ///< In an ordinary run, which a check must then account for.
};

struct Check {
    std::vector<analysis::Finding> findings;
    std::vector<std::string> notes;
    std::optional<worker::Failure> failure; ///< Why part of the run went unchecked, unless a finding says so.
    std::uint64_t memoryBytes = 0;
    double milliseconds = 0;

    /// "2 findings", "No findings."
    std::string summary() const;
    /// One for each finding, and a note at the other side of each race.
    std::vector<Diagnostic> diagnostics() const;
};

Check checkKernels(KernelSession& session, const Bound& bound, const AnalysisOptions& options);
/// Whether a check of the run would be over before the user has read its outputs.
bool isQuickToCheck(const Ran& ran);

struct Profile {
    static constexpr std::string_view kCaveat =
        "Counted in the PTX, over every block. A GPU runs the SASS that is made from it, which may differ.";

    std::vector<analysis::LaunchProfile> launches;
    double milliseconds = 0;

    analysis::Counters total(std::size_t launch) const;
    /// The loads and stores of global and shared memory that ran.
    std::vector<const analysis::InstructionProfile*> accesses() const;
    /// The one of those that wastes most in all, on one line or on any. Null if there is none.
    const analysis::InstructionProfile* worstAccess(const std::optional<SourceLine>& line = {}) const;
    /// Of one launch, or of them all.
    std::map<SourceLine, analysis::Counters> byLine(std::optional<std::size_t> launch = {}) const;
};

Profile profileKernels(const Bound& bound, const AnalysisOptions& options);

analysis::WriterMap mapWriters(const Bound& bound, std::size_t buffer, const AnalysisOptions& options);

/// Its point can be stepped to.
analysis::ElementOrigin traceElement(KernelSession& session, const Bound& bound, std::size_t buffer, std::uint64_t byte,
                                     const AnalysisOptions& options);

/// Null for a .ptx source, for one that compiles only with the optimiser, and where it is too large to be of use.
std::shared_ptr<const Program> debugBuildOf(KernelSession& session, const Bound& bound, const std::stop_token& stop);
worker::AnalysisWorker analysisWorkerFor(const Program& build, const Bound& bound, const worker::RunOptions& options);

struct CheckResult : Result {
    std::optional<Check> check;
};

struct ProfileResult : Result {
    std::optional<Profile> profile;
};

/// For kpad: an ordinary run on the CPU engine, and then the check or the profile. Neither throws.
CheckResult runAndCheck(KernelSession& session, Request request);
ProfileResult runAndProfile(KernelSession& session, Request request);

} // namespace kpad
