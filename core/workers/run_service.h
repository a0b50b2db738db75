#pragma once

#include "core/workers/buffer_store.h"
#include "core/workers/runner_handle.h"

namespace kpad::worker {

/// The supervisor's part in one request that needs the runner: it makes the buffers, and judges what comes back.
class RunService {
public:
    RunService(BufferStore& store, RunnerHandle& runner, std::stop_token stop,
               std::function<void(const Progress&)> onProgress)
        : m_store(store), m_runner(runner), m_stop(std::move(stop)), m_onProgress(std::move(onProgress)) {}

    RunReport run(const Run& request);
    Measure::Reply measure(const Measure& request);

private:
    Execution execute(const Run& request, StoredBuffers& buffers, std::string& printed);
    void findUnwritten(const Run& request, StoredBuffers& buffers, RunReport& report);

    BufferStore& m_store;
    RunnerHandle& m_runner;
    std::stop_token m_stop;
    std::function<void(const Progress&)> m_onProgress;
};

} // namespace kpad::worker
