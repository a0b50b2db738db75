#pragma once

#include "core/workers/link.h"

namespace kpad {

struct OutputComparison {
    std::optional<bool> agrees; ///< Nothing if the runs had other inputs, or no output in common.
    std::string text;
};

/// The buffers of a finished run. They stay in the supervisor until this goes, and only what is asked for is sent.
/// Each question waits for its answer, and throws if the supervisor has gone. Answers from another machine are
/// kept, so what has been seen outlasts the link.
class Outcome {
public:
    /// The index of a frame, or one of these.
    using Moment = std::int64_t;
    static constexpr Moment kMarks = worker::BufferAt::kMarks;
    static constexpr Moment kBefore = worker::BufferAt::kBefore;
    static constexpr Moment kAfter = worker::BufferAt::kAfter;

    /// A buffer's values at one moment: all of them, or those of one field of its structs.
    struct Part {
        Part(Moment when, std::optional<std::size_t> which = {}) : moment(when), field(which) {}
        Moment moment;
        std::optional<std::size_t> field;
        auto operator<=>(const Part&) const = default;
    };

    Outcome(std::shared_ptr<worker::Link> supervisor, std::shared_ptr<const Plan> plan,
            const worker::RunReport& report);
    Outcome(const Outcome&) = delete;
    Outcome& operator=(const Outcome&) = delete;
    ~Outcome();

    const Plan& plan() const { return *m_plan; }
    const std::vector<PlannedBuffer>& buffers() const { return m_plan->buffers; }
    /// Null if nothing is expected of the buffer.
    const Verdict* verdictOf(std::size_t buffer) const;
    /// A sentence for each expectation that does not hold.
    std::vector<std::string> failures() const;
    std::uint64_t unwrittenIn(std::size_t buffer) const { return m_unwritten[buffer]; }
    /// Whether there is anything at kMarks.
    bool hasMarks(std::size_t buffer) const;
    /// The outputs of the same name and shape, within the tolerances that are expected of them or suit their types.
    OutputComparison compareWith(const Outcome& other) const;
    /// One fixed tolerance for the buffer's values, for a comparison that is made elsewhere.
    Tolerance toleranceOf(std::size_t buffer) const;
    /// Whether one supervisor holds both, which comparing them needs.
    bool isBeside(const Outcome& other) const { return m_supervisor == other.m_supervisor; }
    const std::vector<std::uint64_t>& frameSteps() const { return m_frameSteps; }
    /// The buffer that a user most likely wants to see first.
    std::size_t mostTelling() const;

    Bytes slice(std::size_t buffer, const Slice& slice, const Part& part = kAfter) const;
    Summary summary(std::size_t buffer, const Part& part = kAfter) const;
    Histogram histogram(std::size_t buffer, std::size_t maxBins, const Part& part = kAfter) const;
    Envelope envelope(std::size_t buffer, std::uint64_t start, std::uint64_t count, std::size_t maxBuckets,
                      const Part& part = kAfter) const;
    /// On this machine. The path's ending chooses the format; `stretches` is as for writeArray.
    void save(std::size_t buffer, const fs::path& path, const Part& part = kAfter, bool stretches = false) const;

private:
    bool startsAlike(const PlannedBuffer& own, const Outcome& other, const PlannedBuffer& theirs) const;
    template <class Request>
    typename Request::Reply ask(const Request& request) const;
    Verdict compare(std::size_t buffer, const Outcome& other, std::size_t otherBuffer) const;
    Bytes download(const worker::BufferAt& source, const ArrayForm& form) const;

    std::shared_ptr<worker::Link> m_supervisor;
    std::shared_ptr<const Plan> m_plan;
    std::uint64_t m_id;
    std::vector<Verdict> m_verdicts;
    std::vector<std::uint64_t> m_frameSteps;
    std::vector<std::uint64_t> m_unwritten;
    mutable std::mutex m_answersMutex;
    mutable std::deque<std::pair<std::string, std::string>> m_answers; ///< Encoded, by request; the oldest first.
    mutable std::size_t m_answerBytes = 0;
    mutable std::mutex m_summariesMutex;
    mutable std::map<std::pair<std::size_t, Part>, Summary> m_summaries; ///< Several views want each, and it is slow.
};

} // namespace kpad
