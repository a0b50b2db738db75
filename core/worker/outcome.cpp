#include "core/worker/outcome.h"
#include "core/support/text.h"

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
            sentences.push_back(verdict->text(buffers()[i].name, buffers()[i].form) +
                                (m_unwritten[i] == 0 ? "" : fmt::format("; {} never written", m_unwritten[i])));
    return sentences;
}

bool Outcome::hasMarks(std::size_t buffer) const {
    return m_unwritten[buffer] != 0 || (verdictOf(buffer) && !verdictOf(buffer)->holds());
}

OutputComparison Outcome::compareWith(const Outcome& other) const {
    std::vector<std::string> sentences;
    bool agrees = true;
    for (const PlannedBuffer& buffer : buffers()) {
        const PlannedBuffer* same = findNamed(other.buffers(), buffer.name);
        if (same && !buffer.isWriteOnly && buffer.symbol.empty() &&
            (same->form != buffer.form || same->source != buffer.source || same->fieldSources != buffer.fieldSources))
            return {std::nullopt, fmt::format("not compared, as the two start from a different {}", buffer.name)};
    }
    for (std::size_t i = 0; i < buffers().size(); ++i) {
        const PlannedBuffer& buffer = buffers()[i];
        const PlannedBuffer* same = findNamed(other.buffers(), buffer.name);
        // Where something is expected, the other buffers may be scratch space.
        if (!same || same->form != buffer.form ||
            !(m_plan->expectations.empty() ? isAnimated(*m_plan, i) : verdictOf(i) != nullptr))
            continue;
        const auto expectation = std::ranges::find(m_plan->expectations, i, &PlannedExpectation::buffer);
        const double usual = traitsOf(buffer.form.type).tolerance;
        const Verdict verdict = m_supervisor->call(worker::CompareBuffers{
            {m_id, i},
            {other.m_id, static_cast<std::size_t>(same - other.buffers().data())},
            expectation != m_plan->expectations.end() ? expectation->tolerance : Tolerance{usual, usual}});
        agrees = agrees && verdict.holds();
        sentences.push_back(verdict.text(buffer.name, buffer.form));
    }
    if (sentences.empty())
        return {std::nullopt, "not compared, as the two have no output of the same name and shape"};
    return {agrees, join(sentences, "; ")};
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
