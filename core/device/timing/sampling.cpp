#include "core/device/timing/sampling.h"

#include "core/device/timing/statistics.h"

#include <numeric>

namespace kpad::measure {
namespace {

/// A clock this far under the GPU's usual one is throttled.
constexpr double kThrottledShare = 0.9;

double sumOf(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0);
}

class Sampler {
public:
    Sampler(Executor& executor, const Method& method, const std::function<void(double)>& onSample)
        : m_executor(executor), m_method(method), m_onSample(onSample) {}

    /// With no gate: the driver may load code on a kernel's first launch, and would then wait behind it.
    void warmUp() {
        constexpr double kLeastMs = 30;
        constexpr double kCapMs = 500;
        std::vector<double> times;
        for (const Stopwatch clock; clock.milliseconds() < (hasStoppedDrifting(times) ? kLeastMs : kCapMs);) {
            m_onSample(0);
            times.push_back(sumOf(m_executor.repeat(!m_method.isHot, false)));
        }
        m_samples.warmUps = times.size();
    }

    void take() {
        const std::vector<double> launches = m_executor.repeat(!m_method.isHot, true);
        const Device::Clock clock = m_executor.device().clock();
        if (clock.mhz < kThrottledShare * clock.usualMhz)
            m_samples.throttled.push_back(m_clocks.size());
        m_clocks.push_back(clock.mhz);
        m_samples.milliseconds.push_back(sumOf(launches));
        m_launches.resize(launches.size());
        for (std::size_t i = 0; i < launches.size(); ++i)
            m_launches[i].push_back(launches[i]);
    }

    const std::vector<double>& times() const { return m_samples.milliseconds; }

    Samples finish(const std::string& reason) {
        m_samples.whyStopped = reason;
        m_samples.clockMhz = summarizeTimes(m_clocks).median;
        for (const std::vector<double>& launch : m_launches)
            m_samples.launchMs.push_back(summarizeTimes(launch).median);
        if (m_method.tracesKernels)
            trace();
        return std::move(m_samples);
    }

private:
    void trace() {
        constexpr std::size_t kMostTraces = 31;
        constexpr double kCapMs = 300;
        std::vector<double> times;
        for (Stopwatch clock; times.size() < kMostTraces && clock.milliseconds() < kCapMs;) {
            m_onSample(1);
            const auto time = m_executor.device().traceKernels([this] { m_executor.repeat(!m_method.isHot, false); });
            if (!time)
                return;
            if (times.empty())
                clock = {}; // Starting the tracer is slow.
            times.push_back(*time);
        }
        m_samples.kernelMs = summarizeTimes(times).median;
    }

    Executor& m_executor;
    const Method& m_method;
    const std::function<void(double)>& m_onSample;
    Samples m_samples;
    std::vector<double> m_clocks;
    std::vector<std::vector<double>> m_launches;
};

} // namespace

std::vector<Samples> takeSamples(std::span<Executor* const> sides, const Method& method,
                                 const std::function<void(double)>& onSample) {
    std::vector<Sampler> samplers;
    for (Executor* side : sides)
        samplers.emplace_back(*side, method, onSample).warmUp();
    StopRule rule = method.isThorough ? StopRule::thorough() : StopRule();
    rule.capMs *= static_cast<double>(sides.size());
    std::optional<std::string> reason;
    const Stopwatch clock;
    for (std::size_t round = 0, nextLook = StopRule::kLeastSamples; !reason;) {
        // Each goes first in turn, so that a drift favours neither.
        for (std::size_t turn = 0; turn < samplers.size(); ++turn) {
            onSample(std::min(clock.milliseconds() / rule.capMs, 1.0));
            samplers[(round + turn) % samplers.size()].take();
        }
        if (++round < nextLook)
            continue;
        nextLook = round + round / 16 + 1;
        const auto& first = samplers.front().times();
        reason = rule.reasonToStop(samplers.size() == 1 ? first : ratiosOf(first, samplers.back().times()),
                                   clock.milliseconds());
    }
    std::vector<Samples> all;
    for (Sampler& sampler : samplers)
        all.push_back(sampler.finish(*reason));
    return all;
}

} // namespace kpad::measure
