#include "core/workbench/sweep.h"

#include "core/measure/statistics.h"
#include "core/setup/variables.h"
#include "core/support/disk_cache.h"
#include "core/support/host.h"
#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace kpad {
namespace {

using Json = nlohmann::json;

/// Compiles the next few points while one is timed. NVRTC takes one source at a time, so each thread has its own
/// process.
class Compilers {
public:
    Compilers(Workbench& workbench, std::size_t count,
              const std::function<std::optional<Request>(std::size_t)>& requestAt) {
        for (unsigned i = 0; i < std::clamp(availableCores() - 1, 1U, kMostProcesses); ++i) {
            m_threads.emplace_back([=, this, &workbench](const std::stop_token& stop) {
                Workers own;
                std::unique_lock lock(m_mutex);
                while (m_moved.wait(lock, stop, [&] { return m_next < std::min(m_current + kMostAhead, count); }) &&
                       !stop.stop_requested()) {
                    const std::size_t point = m_next++;
                    lock.unlock();
                    if (const auto request = requestAt(point))
                        workbench.compileWith(own, *request, stop);
                    lock.lock();
                }
            });
        }
    }

    void moveTo(std::size_t point) {
        const std::scoped_lock lock(m_mutex);
        m_current = point;
        m_next = std::max(m_next, point + 1);
        m_moved.notify_all();
    }

private:
    static constexpr unsigned kMostProcesses = 4;
    static constexpr std::size_t kMostAhead = RecentPrograms::kKept / 2;

    std::mutex m_mutex;
    std::condition_variable_any m_moved;
    std::size_t m_current = 0;
    std::size_t m_next = 1;
    std::vector<std::jthread> m_threads;
};

/// What a sweep has done so far, kept until it is whole.
class Notebook {
public:
    explicit Notebook(std::string key) : m_key(std::move(key)) {}

    void restore(Sweep& sweep) const try {
        const Json done = Json::parse(m_cache.find(m_key).value_or("[]"));
        for (std::size_t i = 0; i < done.size(); ++i) {
            const Json& row = done[i];
            sweep.points.at(i) = {
                sweep.points.at(i).values, true, row.at(0), row.at(1), row.at(2), row.at(3), row.at(4), row.at(5)};
            ++sweep.resumed;
        }
    } catch (const std::exception&) {
        return; // The rest is measured again.
    }

    void store(const Sweep& sweep) const {
        Json done = Json::array();
        for (const SweepPoint& point : sweep.points)
            if (point.isDone && !sweep.points.back().isDone)
                done.push_back(
                    {point.status, point.message, point.check, point.milliseconds, point.spreadMs, point.registers});
        m_cache.store(m_key, done.dump(-1, ' ', false, Json::error_handler_t::replace));
    }

private:
    std::string m_key;
    DiskCache m_cache{cacheFolder().empty() ? fs::path() : cacheFolder() / "sweeps", 64 << 20};
};

class Sweeper {
public:
    Sweeper(Workbench& workbench, SweepRequest wanted, const std::stop_token& stop)
        : m_workbench(workbench), m_wanted(std::move(wanted)), m_stop(stop) {
        Request& request = m_wanted.request;
        request.goal = Stage::Bind;
        request.isRecorded = request.options.keepFrames = request.options.findsUnwritten =
            m_wanted.method.tracesKernels = false;
        // The set-up as it stands need not be one of the points, nor valid; this only completes it.
        const Result base = workbench.process(request, stop);
        if (base.device.id.empty())
            base.orThrow();
        request.project.setup = base.setup;
        request.completion = Completion::Refuse;
        request.overrides.clear();
        request.goal = Stage::Run;
        m_sweep = planSweep(base.setup);
        m_sweep.device = base.device;
        m_key = fmt::format("{}\n{} {} {} {}\n{}\n{}", request.project.paths.source.string(), base.device.name,
                            m_wanted.method.isHot, m_wanted.method.isThorough, request.options.hostThreads,
                            treeOf(base.setup).toml(), request.project.source);
        m_key += fmt::format("\n{} {} {}", request.options.timeoutSeconds, request.trustsPython,
                             request.trustedFiles.size());
        for (const fs::path& file : base.dependencies)
            m_key += fmt::format("\n{}", stampOf(file));
    }

    Sweep run(const std::function<void(const Sweep&)>& onProgress) {
        const Notebook notebook(m_key);
        if (m_wanted.resumes)
            notebook.restore(m_sweep);
        const Sweep planned = m_sweep;
        Compilers compilers(m_workbench, planned.points.size(), [&](std::size_t i) {
            return planned.points[i].isDone ? std::nullopt : std::optional(requestAt(planned.points[i]));
        });
        for (std::size_t i = m_sweep.resumed; i < m_sweep.points.size(); ++i) {
            if (onProgress)
                onProgress(m_sweep);
            compilers.moveTo(i);
            const SweepPoint point = measurePoint(m_sweep.points[i]);
            if (m_stop.stop_requested())
                break;
            m_sweep.points[i] = point;
            notebook.store(m_sweep);
        }
        return m_sweep;
    }

private:
    Request requestAt(const SweepPoint& point) const {
        Request request = m_wanted.request;
        for (std::size_t i = 0; i < point.values.size(); ++i)
            request.overrides.push_back(request.project.setup.sweep.vars.items[i].name + "=" + point.values[i]);
        return request;
    }

    SweepPoint measurePoint(SweepPoint point) {
        const Result result = m_workbench.process(requestAt(point), m_stop);
        point.isDone = true;
        point.status = result.status;
        point.message = result.message;
        if (!result.outcome)
            return point;
        try {
            point.check = "expect";
            if (result.setup.expectations.empty())
                compareWithFirst(result, point);
            for (const PlannedLaunch& launch : result.plan->launchesOf(0))
                point.registers =
                    std::max(point.registers,
                             std::ranges::find(result.program->kernels, launch.symbol, &Kernel::symbol)->registers);
            const auto time = measure::centreOf(
                m_workbench.sample({&result}, m_wanted.method, m_wanted.request.options, m_stop)[0].milliseconds);
            point.milliseconds = time.median;
            point.spreadMs = time.spread;
        } catch (const Error& error) {
            point.status = error.status();
            point.message = error.what();
        }
        return point;
    }

    /// With nothing expected, a point is held against the first that had the same inputs.
    void compareWithFirst(const Result& result, SweepPoint& point) {
        // A resumed sweep runs such points once more, for their outputs.
        for (; m_rerun < m_sweep.resumed; ++m_rerun)
            if (const SweepPoint& earlier = m_sweep.points[m_rerun]; earlier.isGood() && earlier.check == "none")
                keepFirst(m_workbench.process(requestAt(earlier), m_stop).outcome);
        OutputComparison comparison;
        for (auto first = m_firsts.begin(); first != m_firsts.end() && !comparison.agrees; ++first)
            comparison = result.outcome->compareWith(**first);
        point.check = comparison.agrees ? "first point" : "none";
        if (!comparison.agrees)
            keepFirst(result.outcome);
        if (comparison.agrees == false) {
            point.status = Status::Failed;
            point.message = "Against the first point, " + comparison.text;
        }
    }

    void keepFirst(std::shared_ptr<const Outcome> outcome) {
        if (!outcome)
            return;
        for (const PlannedBuffer& buffer : outcome->buffers())
            m_keptBytes += buffer.form.bytes();
        if (m_firsts.empty() || (m_firsts.size() < kMostFirsts && m_keptBytes < physicalMemoryBytes() / 8))
            m_firsts.push_back(std::move(outcome));
    }

    static constexpr std::size_t kMostFirsts = 32;

    Workbench& m_workbench;
    SweepRequest m_wanted;
    const std::stop_token& m_stop;
    Sweep m_sweep;
    std::string m_key;
    std::vector<std::shared_ptr<const Outcome>> m_firsts;
    std::uint64_t m_keptBytes = 0;
    std::size_t m_rerun = 0;
};

} // namespace

Sweep runSweep(Workbench& workbench, const SweepRequest& sweep, const std::stop_token& stop,
               const std::function<void(const Sweep&)>& onProgress) {
    return Sweeper(workbench, sweep, stop).run(onProgress);
}

} // namespace kpad
