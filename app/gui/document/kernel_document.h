#pragma once

#include "app/gui/common/latest_job.h"
#include "app/gui/document/look_ahead.h"
#include "app/gui/document/run_preferences.h"
#include "app/gui/document/text_document.h"
#include "core/features/benchmark/benchmark.h"
#include "core/features/form/form.h"
#include "core/session/kernel_session.h"

namespace kpad::gui {

/// A run that is to be a benchmark.
struct Measurement {
    measure::Method method;
    Baseline baseline;
};

/// A source with its set-up and its results. It drives a KernelSession off the UI thread.
class KernelDocument : public TextDocument {
    Q_OBJECT
public:
    enum class Activity : std::uint8_t { Idle, Compiling, Running };

    /// `preferences` must outlive it.
    KernelDocument(const ProjectPaths& paths, bool exists, std::shared_ptr<Workers> workers,
                   const RunPreferences* preferences, QObject* parent);
    ~KernelDocument() override;

    const fs::path& launchFile() const { return m_launchFile; }
    /// Why the launch file cannot be read, written or run as it stands; empty if it can.
    QString launchFileProblem() const;
    bool isLaunchFileUnreadable() const { return m_isLaunchFileUnreadable; }
    /// Whether the set-up is the user's, and not only guesses.
    bool isConfigured() const { return m_isConfigured; }
    const Config& config() const { return m_config; }
    Form form() const;

    Activity activity() const { return m_activity; }
    /// From 0 to 1 while running.
    double progress() const { return m_progress; }
    const BenchResult& result() const { return m_result; }
    /// The text that `result` is about.
    const std::string& compiledText() const { return m_compiledText; }
    /// The latest program that compiled, and the latest run that gave buffers. Either may be older than `result`.
    const std::shared_ptr<const Program>& lastProgram() const { return m_lastProgram; }
    const std::shared_ptr<const CompileJob>& lastJob() const { return m_lastJob; }
    const BenchResult& lastRun() const { return m_lastRun; }
    bool isRunStale() const { return m_lastRun.outcome() && m_lastRun.outcome() != m_result.outcome(); }

    /// What the unsaved text compiled to, if the user wants its errors shown; otherwise null.
    const Program* draftProgram() const;
    bool isLookingAhead() const { return m_lookAhead.isBusy(); }
    const std::shared_ptr<KernelSession>& session() const { return m_session; }

    /// A document in the background does no work until it is shown.
    void setShown(bool isShown);
    /// Compiles and binds again, and runs if "run on save" is on.
    void refresh();
    /// Saves the text if it has a file, and runs it in any case.
    void run(const std::optional<Measurement>& measurement = {});
    void stop();
    /// For the text as last saved or run.
    Request request() const { return requestFor(m_committedText, Stage::Run); }

    const BenchResult& lastBenchmark() const { return m_lastBenchmark; }
    /// What a benchmark could be compared with: nothing, the pinned run, cuBLAS, and the other kernels.
    std::vector<Baseline> baselines() const;
    const std::vector<RunRecord>& history() const { return m_history; }
    Version versionOf(int run) const { return m_versions->versionOf(run); }
    /// 0 pins none.
    void pin(int run);
    /// Brings back a run's text, which the editor can undo, and its settings; and runs them.
    void restore(int run);

    /// Saves the change, or shows what it throws beside `field`.
    void changeConfig(const std::string& field, const std::function<void(Config&)>& change);

    void editField(const FormField& field, const QString& text);
    /// For a value that is being dragged: it is not saved, and it waits for the run before it and then replaces it.
    void previewField(const FormField& field, const QString& text);
    void loadBuffer(const std::string& buffer, const fs::path& file);
    void setArchitecture(const std::string& architecture);
    void addLaunch();
    void removeSection(const std::string& key);
    /// Replaces the vars, buffers and launches with fresh guesses.
    void guessAgain();
    /// Writes the launch file even if nothing in it is the user's yet.
    bool saveConfig();

    /// The set-up as text if it is in no file, and otherwise nothing; for recovery after a crash.
    std::string unsavedConfig() const;
    void restoreConfig(const std::string& text);

    bool hasUnsavedWork() const override { return isModified() || m_isConfigUnsaved; }
    bool save() override;
    bool saveAs(const fs::path& path) override;
    void checkFiles() override;

signals:
    void resultChanged();
    void activityChanged();

private:
    void loadLaunchFile();

    Request requestFor(const std::string& source, Stage goal) const;
    void start(Stage goal, const std::optional<Measurement>& measurement = {});
    void acceptDraft(const std::string& source, const std::shared_ptr<const Program>& program);
    void accept(const BenchResult& result, const Request& request, bool isFinal);
    void adoptConfig(const BenchResult& result);
    void setActivity(Activity activity, double progress = 0);
    void watchFiles();

    std::shared_ptr<KernelSession> m_session;
    const RunPreferences* m_preferences;
    fs::path m_launchFile;
    std::string m_committedText; ///< What gets compiled: the text as last saved or run.

    Config m_config;
    GuessedFields m_guessed;
    std::vector<Problem> m_unknownKeys;
    bool m_isConfigured = false; ///< Until then, everything is guessed afresh at each compile.
    bool m_isConfigUnsaved = false;
    bool m_savesNextCompletion = false;
    bool m_isLaunchFileUnreadable = false;
    QString m_launchFileProblem;
    std::optional<Problem> m_refusedEdit;

    BenchResult m_result;
    std::string m_compiledText;
    std::shared_ptr<const Program> m_lastProgram;
    std::shared_ptr<const CompileJob> m_lastJob;
    std::shared_ptr<const Program> m_programOfConfig;
    BenchResult m_lastRun;
    BenchResult m_lastBenchmark;
    std::shared_ptr<History> m_versions = std::make_shared<History>(); ///< Shared with the jobs that add to it.
    std::vector<RunRecord> m_history;

    bool m_isShown = false;
    bool m_needsRefresh = true;
    Activity m_activity = Activity::Idle;
    double m_progress = 0;
    std::stop_source m_stop;
    std::uint64_t m_latestRequest = 0;
    FileWatch m_watch;

    LookAhead m_lookAhead;
    std::string m_draftText;
    std::shared_ptr<const Program> m_draftProgram;
    std::optional<std::pair<FormField, QString>> m_nextPreview;
    bool m_isPreview = false;
};

} // namespace kpad::gui
