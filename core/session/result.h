#pragma once

#include "core/config/field_report.h"
#include "core/session/recent_programs.h"
#include "core/session/request.h"
#include "core/workers/outcome.h"

// The stages of a request. Each holds the one before it, and what works on a stage asks for no later one.
namespace kpad {

struct Compiled {
    std::shared_ptr<const CompileJob> job;
    std::shared_ptr<const Program> program; ///< It may hold only errors.
    bool isNew = false;                     ///< The compiler was asked for it by this request.
};

struct Bound : Compiled {
    DeviceInfo device;
    std::shared_ptr<const Config> config;
    std::shared_ptr<const Plan> plan;
};

struct Ran : Bound {
    worker::RunReport report;
    std::shared_ptr<const Outcome> outcome; ///< Null if the run failed.
};

/// What a request was found to refer to. A form can show this whichever stage failed.
struct Inputs {
    ProjectPaths paths;
    std::vector<fs::path> dependencies; ///< The headers, data and Python files that were read, or looked for.
    std::vector<PythonCode> untrusted;  ///< The references that wait for the user's trust.
    Config config;                      ///< As completed.
    GuessedFields guessed;
    FieldReport fields;
    DeviceInfo device;
    std::vector<std::string> architectures; ///< That the compiler offers.

    /// The source, the launch file and the dependencies.
    std::vector<fs::path> filesRead() const;
};

/// How a request ended, and each stage that it reached.
struct Result {
    Status status = Status::Ok;
    std::string message;
    bool isDeviceLost = false; ///< Then the failure says nothing about the kernel.
    std::vector<std::string> notes;

    Inputs inputs;
    std::optional<Compiled> compiled;
    std::optional<Bound> bound;
    std::optional<Ran> ran;

    // Each is null before its stage.
    std::shared_ptr<const Program> program() const { return compiled ? compiled->program : nullptr; }
    std::shared_ptr<const Plan> plan() const { return bound ? bound->plan : nullptr; }
    std::shared_ptr<const Outcome> outcome() const { return ran ? ran->outcome : nullptr; }

    void fail(const std::exception& error);
    /// Throws its failure, unless the status is Ok.
    const Result& orThrow() const;
    /// Throws if writing the file would replace one that the request has read, or might have.
    void requireSafeOutput(const fs::path& file) const;
    /// Where the run went wrong, if that is known.
    std::optional<Diagnostic> fault() const;
    /// The compiler's, and then the fault.
    std::vector<Diagnostic> diagnostics() const;
};

} // namespace kpad
