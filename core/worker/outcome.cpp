#include "core/worker/outcome.h"

namespace kpad {

Outcome::~Outcome() {
    try {
        m_supervisor->tell(worker::ReleaseOutcome{m_id});
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the buffers then go when the supervisor does.
    }
}

const Verdict* Outcome::verdictOf(std::size_t buffer) const {
    const auto found = std::ranges::find(m_plan->expectations, buffer, &PlannedExpectation::buffer);
    return found == m_plan->expectations.end()
               ? nullptr
               : &m_verdicts[static_cast<std::size_t>(found - m_plan->expectations.begin())];
}

std::vector<std::string> Outcome::failures() const {
    std::vector<std::string> sentences;
    for (std::size_t i = 0; i < buffers().size(); ++i)
        if (const Verdict* verdict = verdictOf(i); verdict && !verdict->holds())
            sentences.push_back(verdict->text(buffers()[i].name, buffers()[i].form));
    return sentences;
}

std::size_t Outcome::mostTelling() const {
    const auto merit = [this](std::size_t i) {
        return std::tuple(verdictOf(i) && !verdictOf(i)->holds(), verdictOf(i) != nullptr, buffers()[i].isOutput,
                          buffers()[i].symbol.empty());
    };
    std::size_t best = 0;
    for (std::size_t i = 1; i < buffers().size(); ++i)
        best = merit(i) >= merit(best) ? i : best;
    return best;
}

Bytes Outcome::slice(std::size_t buffer, const Slice& slice, const Part& part) const {
    return m_supervisor->call(worker::ReadSlice{{m_id, buffer, part.moment, part.field}, slice});
}

Summary Outcome::summary(std::size_t buffer, const Part& part) const {
    const std::scoped_lock lock(m_summariesMutex);
    if (const auto known = m_summaries.find({buffer, part}); known != m_summaries.end())
        return known->second;
    return m_summaries[{buffer, part}] = m_supervisor->call(worker::Summarize{{m_id, buffer, part.moment, part.field}});
}

Histogram Outcome::histogram(std::size_t buffer, std::size_t maxBins, const Part& part) const {
    return m_supervisor->call(worker::CountBins{{m_id, buffer, part.moment, part.field}, maxBins});
}

Envelope Outcome::envelope(std::size_t buffer, std::uint64_t start, std::uint64_t count, std::size_t maxBuckets,
                           const Part& part) const {
    return m_supervisor->call(worker::TraceEnvelope{{m_id, buffer, part.moment, part.field}, start, count, maxBuckets});
}

void Outcome::save(std::size_t buffer, const fs::path& path, const Part& part) const {
    m_supervisor->call(worker::SaveArray{
        {m_id, buffer, part.moment, part.field}, fs::absolute(path).string(), buffers()[buffer].name});
}

} // namespace kpad
