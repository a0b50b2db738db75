#include "core/features/lessons/counters.h"

#include "core/base/text.h"

namespace kpad {
namespace {

constexpr const char* kOutputsPerThread = "outputs_per_thread";

/// st.volatile.global.f32 is of the kinds st, st.global and st.f32.
bool isOfKind(std::string_view mnemonic, std::string_view kind) {
    const auto parts = split(mnemonic, '.');
    const auto wanted = split(kind, '.');
    return !parts.empty() && !wanted.empty() && parts.front() == wanted.front() &&
           std::ranges::all_of(wanted, [&](std::string_view part) { return contains(parts, part); });
}

Variables variablesOf(const analysis::Counters& counters) {
    Variables variables{{kOutputsPerThread, Number::ofSigned(0)}};
    for (const analysis::Counter& counter : analysis::counterTable())
        for (const std::string_view name : {counter.name, counter.goalName})
            if (!name.empty())
                variables[std::string(name)] = {Number::Kind::Signed, counters[counter.name]};
    return variables;
}

/// The most elements of one expected buffer that a single thread was the last to write.
std::int64_t outputsPerThread(const Bound& bound, const AnalysisOptions& options) {
    std::int64_t most = 0;
    for (const PlannedExpectation& expectation : bound.plan->expectations) {
        const analysis::WriterMap writers = mapWriters(bound, expectation.buffer, options);
        std::map<std::pair<std::uint32_t, std::uint32_t>, std::int64_t> counts;
        for (std::size_t at = 0; at < writers.blocks.size(); at += sizeof(std::uint32_t))
            if (const auto block = loadAs<std::uint32_t>(&writers.blocks[at]); block != analysis::WriterMap::kNobody)
                most = std::max(most, ++counts[{block, loadAs<std::uint32_t>(&writers.threads[at])}]);
    }
    return most;
}

} // namespace

Variables counterVariables() {
    return variablesOf({});
}

RunCounters::RunCounters(const Bound& bound, AnalysisOptions options) : m_bound(bound), m_options(std::move(options)) {}

Number RunCounters::valueOf(const CounterLimit& limit) {
    if (!m_profile)
        m_profile = profileKernels(m_bound, m_options);
    analysis::Counters counters;
    for (const analysis::LaunchProfile& launch : m_profile->launches) {
        for (const analysis::InstructionProfile& each : launch) {
            const auto matches = [&](const std::string& kind) { return isOfKind(each.mnemonic, kind); };
            if (limit.instructions.empty() || std::ranges::any_of(limit.instructions, matches))
                counters += each.counters;
        }
    }
    Variables sums = variablesOf(counters);
    if (namesIn(limit.counter).contains(kOutputsPerThread))
        sums[kOutputsPerThread] = Number::ofSigned(outputsPerThread(m_bound, m_options));
    return evaluate(limit.counter, sums);
}

} // namespace kpad
