#include "core/workers/outcome.h"

#include "core/base/text.h"
#include "core/data/array_file.h"
#include "core/workers/validation.h"

namespace kpad {
namespace {

constexpr std::size_t kMostAnswerBytes = 32 << 20;
constexpr std::size_t kMostAnswers = 1024;
constexpr std::uint64_t kDownloadPieceBytes = 4 << 20;

ArrayForm formOf(const PlannedBuffer& buffer, const Outcome::Part& part) {
    if (part.moment == Outcome::kMarks)
        return {ElementType::U8, buffer.form.shape};
    return part.field ? buffer.records.formOfField(buffer.form, *part.field) : buffer.form;
}

bool areComparable(const ArrayForm& a, const ArrayForm& b) {
    return shapesAgree(a.shape, b.shape) && (a.columnMajor == b.columnMajor || isFlat(a.shape));
}

} // namespace

Outcome::Outcome(std::shared_ptr<worker::Link> supervisor, std::shared_ptr<const Plan> plan,
                 const worker::RunReport& report)
    : m_supervisor(std::move(supervisor)), m_plan(std::move(plan)), m_id(report.outcome), m_verdicts(report.verdicts),
      m_frameSteps(report.frameSteps), m_unwritten(report.unwritten) {
    worker::validateReport(report, *m_plan);
}

template <class Request>
typename Request::Reply Outcome::ask(const Request& request) const {
    if (!m_supervisor->isRemote())
        return m_supervisor->call(request);
    const std::string question = std::string(Request::kName) + worker::encode(request);
    std::unique_lock lock(m_answersMutex);
    for (const auto& [asked, answer] : m_answers)
        if (asked == question)
            return worker::decode<typename Request::Reply>(answer);
    lock.unlock();
    auto reply = m_supervisor->call(request);
    std::string answer = worker::encode(reply);
    lock.lock();
    m_answerBytes += m_answers.emplace_back(question, std::move(answer)).second.size();
    for (; m_answerBytes > kMostAnswerBytes || m_answers.size() > kMostAnswers; m_answers.pop_front())
        m_answerBytes -= m_answers.front().second.size();
    return reply;
}

Bytes Outcome::download(const worker::BufferAt& source, const ArrayForm& form) const {
    const std::size_t size = sizeOf(form.type);
    Bytes whole;
    whole.reserve(form.bytes());
    while (whole.size() < form.bytes()) {
        const std::uint64_t wanted = std::min(kDownloadPieceBytes, form.bytes() - whole.size());
        const Bytes piece =
            m_supervisor->call(worker::ReadSlice{source, Slice::line(whole.size() / size, wanted / size)});
        worker::require(piece.size() == wanted, "a slice's size");
        whole.insert(whole.end(), piece.begin(), piece.end());
    }
    return whole;
}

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

Verdict Outcome::compare(std::size_t buffer, const Outcome& other, std::size_t otherBuffer) const {
    const ArrayForm& form = buffers()[buffer].form;
    const auto expectation = std::ranges::find(m_plan->expectations, buffer, &PlannedExpectation::buffer);
    const Verdict verdict = m_supervisor->call(worker::CompareBuffers{
        {m_id, buffer},
        {other.m_id, otherBuffer},
        expectation != m_plan->expectations.end() ? expectation->tolerance : Tolerance::defaultFor(form.type)});
    worker::validateVerdict(verdict, form);
    return verdict;
}

Tolerance Outcome::toleranceOf(std::size_t buffer) const {
    return compare(buffer, *this, buffer).tolerance;
}

bool Outcome::startsAlike(const PlannedBuffer& own, const Outcome& other, const PlannedBuffer& theirs) const {
    if (!areComparable(own.form, theirs.form))
        return own.isWrittenFirst; // Scratch space, such as a sum for each block, follows the launch.
    if (own.form.type == theirs.form.type && own.source == theirs.source && own.fieldSources == theirs.fieldSources)
        return true;
    const auto inputOf = [](const Outcome& run, const PlannedBuffer& buffer) {
        return worker::BufferAt{run.m_id, static_cast<std::size_t>(&buffer - run.buffers().data()), kBefore};
    };
    return m_supervisor->call(worker::CompareBuffers{inputOf(*this, own), inputOf(other, theirs)}).holds();
}

OutputComparison Outcome::compareWith(const Outcome& other) const {
    if (!isBeside(other))
        return {std::nullopt, "not compared, as the earlier run's buffers are gone"};
    std::vector<std::string> sentences;
    bool agrees = true;
    const bool expectsOutput = std::ranges::any_of(
        m_plan->expectations, [this](const PlannedExpectation& each) { return isAnimated(*m_plan, each.buffer); });
    for (const PlannedBuffer& buffer : buffers()) {
        const PlannedBuffer* same = findNamed(other.buffers(), buffer.name);
        if (same && !buffer.isWriteOnly && buffer.symbol.empty() && !startsAlike(buffer, other, *same))
            return {std::nullopt, fmt::format("not compared, as the two start from a different {}", buffer.name)};
    }
    for (std::size_t i = 0; i < buffers().size(); ++i) {
        const PlannedBuffer& buffer = buffers()[i];
        const PlannedBuffer* same = findNamed(other.buffers(), buffer.name);
        if (!same || !areComparable(buffer.form, same->form))
            continue;
        // Where an output is expected, the other buffers may be scratch space.
        const auto index = static_cast<std::size_t>(same - other.buffers().data());
        if (!expectsOutput ? !isAnimated(*m_plan, i) && !isAnimated(other.plan(), index) : !verdictOf(i))
            continue;
        const Verdict verdict = compare(i, other, index);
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
    Bytes bytes = ask(worker::ReadSlice{{m_id, buffer, part.moment, part.field}, slice});
    const auto [planes, rows, columns] = slice.counts;
    worker::require(bytes.size() == planes * rows * columns * sizeOf(formOf(buffers()[buffer], part).type),
                    "a slice's size");
    return bytes;
}

Summary Outcome::summary(std::size_t buffer, const Part& part) const {
    const std::scoped_lock lock(m_summariesMutex);
    if (const auto known = m_summaries.find({buffer, part}); known != m_summaries.end())
        return known->second;
    return m_summaries[{buffer, part}] = m_supervisor->call(worker::Summarize{{m_id, buffer, part.moment, part.field}});
}

Histogram Outcome::histogram(std::size_t buffer, std::size_t maxBins, const Part& part) const {
    Histogram histogram = ask(worker::CountBins{{m_id, buffer, part.moment, part.field}, maxBins});
    worker::require(histogram.counts.size() <= maxBins, "a count of bins");
    return histogram;
}

Envelope Outcome::envelope(std::size_t buffer, std::uint64_t start, std::uint64_t count, std::size_t maxBuckets,
                           const Part& part) const {
    return ask(worker::TraceEnvelope{{m_id, buffer, part.moment, part.field}, start, count, maxBuckets});
}

void Outcome::save(std::size_t buffer, const fs::path& path, const Part& part, bool stretches) const {
    const PlannedBuffer& planned = buffers()[buffer];
    const worker::BufferAt source{m_id, buffer, part.moment, part.field};
    if (!m_supervisor->isRemote()) {
        m_supervisor->call(worker::SaveArray{source, fs::absolute(path).string(), planned.name, stretches});
        return;
    }
    const ArrayForm form = formOf(planned, part);
    writeArray(path, planned.name, form, download(source, form),
               part.field || part.moment == kMarks ? Records() : planned.records, stretches);
}

} // namespace kpad
