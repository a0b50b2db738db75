#pragma once

#include "core/platform/shared_memory.h"
#include "core/workers/messages.h"

#include <atomic>
#include <mutex>
#include <stop_token>

namespace kpad::worker {

struct StoredInput {
    std::uint64_t id;
    PlannedBuffer recipe;
    SharedMemory memory;
};

struct StoredBuffer {
    ArrayForm form;
    std::shared_ptr<const StoredInput> input;
    std::shared_ptr<const SharedMemory> output;
    std::shared_ptr<const SharedMemory> frames;
    std::shared_ptr<const SharedMemory> marks; ///< A byte for each element; null if none is marked.
};

using StoredBuffers = std::vector<StoredBuffer>;

/// The supervisor's buffers. They live in shared memory, so they outlast a killed runner.
class BufferStore {
public:
    /// Keeps its memory alive.
    struct View {
        ArrayForm form;
        ArrayView elements;
        std::shared_ptr<const void> owner;
        Records records{};
    };

    /// Memory for a run, with the inputs filled. An input that the previous run had too is not made again.
    StoredBuffers prepare(const Plan& plan, std::size_t frameCount, const std::stop_token& stop);

    /// A copy of a buffer's input, for the caller to change.
    std::shared_ptr<const StoredInput> copyOf(const StoredInput& input);

    std::uint64_t keep(StoredBuffers buffers);
    void release(std::uint64_t outcome);
    View view(const BufferAt& source) const;

private:
    std::mutex m_inputsMutex;
    std::vector<std::shared_ptr<const StoredInput>> m_latestInputs;
    std::atomic<std::uint64_t> m_nextInput = 1;
    mutable std::mutex m_mutex;
    std::map<std::uint64_t, std::shared_ptr<const StoredBuffers>> m_outcomes;
    std::uint64_t m_nextOutcome = 1;
};

} // namespace kpad::worker
