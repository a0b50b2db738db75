#pragma once

#include "core/setup/field_report.h"
#include "core/setup/guess.h"
#include "core/workbench/history.h"
#include "core/workbench/project.h"
#include "core/workbench/recent_programs.h"
#include "core/workbench/references.h"
#include "core/worker/outcome.h"
#include "core/worker/workers.h"

namespace kpad {

enum class Stage : std::uint8_t { Compile, Bind, Run };

/// What to do about a set-up that does not say all that the kernel needs.
enum class Completion : std::uint8_t {
    Refuse, ///< It is the user's own word, so a gap is a mistake.
    Guess,
    Follow, ///< Guess, and first bring it into line with an edited signature.
};

struct Request {
    Project project;
    Stage goal = Stage::Run;
    Completion completion = Completion::Refuse;
    std::shared_ptr<const Program> previous; ///< For Follow: the program that the set-up last suited.
    GuessedFields guessed;                   ///< What earlier requests guessed of the set-up.
    std::vector<std::string> overrides;      ///< "VAR=EXPRESSION"
    std::string device = "auto";
    worker::RunOptions options;
    bool isRecorded = false; ///< In the history.
    bool trustsPython = false;
    TrustTest isTrusted; ///< Without that, which Python may be run.
    /// Leaves out an expectation whose reference is the run itself, where the user did not choose this run.
    bool skipsOwnReference = false;

    bool trusts(const PythonCode& code) const { return trustsPython || (isTrusted && isTrusted(code)); }
};

struct Benchmark;
struct Check;
struct Profile;

/// How far a request got. Each part is set once its step is reached.
struct Result {
    Status status = Status::Ok;
    std::string message;
    bool isDeviceLost = false;       ///< Then the failure says nothing about the kernel.
    std::optional<Diagnostic> fault; ///< Where the run went wrong, if that is known.
    std::vector<std::string> notes;

    DeviceInfo device;
    std::vector<std::string> architectures;
    std::shared_ptr<const Program> program;
    std::shared_ptr<const CompileJob> job; ///< What `program` came from.
    bool compiledAnew = false;
    ProjectPaths paths;
    std::vector<fs::path> dependencies; ///< The headers, data and Python files that were read, or looked for.
    std::vector<PythonCode> untrusted;  ///< The references that wait for the user's trust.

    Setup setup; ///< As completed.
    GuessedFields guessed;
    FieldReport fields;
    std::shared_ptr<const Plan> plan;

    bool wasRun = false;
    worker::RunReport run;
    std::shared_ptr<const Outcome> outcome;
    std::shared_ptr<const Benchmark> benchmark;
    std::shared_ptr<const Check> check;
    std::shared_ptr<const Profile> profile;

    /// Throws its failure, unless the status is Ok.
    const Result& orThrow() const;
    /// The source, the launch file and the dependencies: what no output may replace.
    std::vector<fs::path> filesRead() const;
    /// Throws if writing the file would replace one that the request has read, or might have.
    void requireSafeOutput(const fs::path& file) const;
    /// The compiler's, and then the fault.
    std::vector<Diagnostic> diagnostics() const;
    /// One line: "compiled in 31 ms · ran in 12.4 µs on NVIDIA H100 · ✓ matches".
    std::string headline() const;
};

/// Called on the thread that is at work.
struct Observer {
    std::function<void(const Result&)> onReadyToRun;
    std::function<void(double)> onProgress;
};

/// Takes a source and its set-up through compiling, binding and running, and compiles only when something that the
/// compiler reads has changed. Requests from several threads take turns.
class Workbench {
public:
    explicit Workbench(std::shared_ptr<Workers> workers) : m_workers(std::move(workers)) {}

    Workers& workers() { return *m_workers; }
    /// Another with the same workers and compiled programs, whose requests do not wait for this one's.
    std::unique_ptr<Workbench> sibling() const;

    /// Never throws: whatever goes wrong is in the result.
    Result process(const Request& request, const std::stop_token& stop = {}, const Observer& observer = {});

    /// Only compiles, and readies the compiler for the next edit. A request for the same text then finds its program
    /// ready. This does not wait for a run, connects to no remote, and does not throw.
    Result compileAhead(const Request& request, const std::stop_token& stop);

    /// The same, by another compiler, so that several can work at once.
    void compileWith(Workers& compiler, const Request& request, const std::stop_token& stop);

    /// Runs a plan of the caller's with a bound result's code and device. Throws if the run fails.
    std::shared_ptr<const Outcome> runPlan(const Result& bound, const Plan& plan, const worker::RunOptions& options,
                                           const std::stop_token& stop);
    /// Times one bound result, or two in turns. Throws if a run fails.
    std::vector<measure::Samples> sample(const std::vector<const Result*>& sides, const measure::Method& method,
                                         const worker::RunOptions& options, const std::stop_token& stop,
                                         const Observer& observer = {});

    History& history() { return m_history; }
    void record(const Result& result, double milliseconds, std::size_t samples);

    /// The same source for another architecture, or with more options, which replace any of the same name.
    /// Either may be empty. Throws if it does not compile.
    std::shared_ptr<const Program> compileVariant(CompileJob job, const std::string& architecture,
                                                  const std::string& options, const std::stop_token& stop = {});

private:
    Result attempt(const Request& request, const std::stop_token& stop, const std::function<void(Result&)>& steps);
    void compile(const Request& request, const std::stop_token& stop, Result& result, bool isAhead = false,
                 Workers* compiler = nullptr);
    void run(const Request& request, const std::stop_token& stop, const Observer& observer, Result& result);

    /// The outcome is null if the run failed.
    std::pair<worker::RunReport, std::shared_ptr<const Outcome>>
    execute(const DeviceInfo& device, const Program& program, const std::shared_ptr<const Plan>& plan,
            const worker::RunOptions& options, const worker::Link::Options& link);
    void replayFault(const Request& request, const std::stop_token& stop, Result& result);

    std::shared_ptr<Workers> m_workers;
    std::shared_ptr<RecentPrograms> m_programs = std::make_shared<RecentPrograms>();
    std::recursive_mutex m_mutex; ///< A reference is a request within a request.
    References m_references;
    History m_history;
};

/// The launches that a request which was only compiled would make; null if its set-up has a mistake.
std::shared_ptr<const Plan> tentativePlan(const Request& request, Result compiled);

/// Without what the device has no use for, which is most of what there would be to send.
DeviceCode codeFor(const Program& program, const DeviceInfo& device);

/// "blur <<<40×30, 16×16>>>"
std::string describeLaunch(const PlannedLaunch& launch);

} // namespace kpad
