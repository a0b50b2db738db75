#include "core/workers/run_service.h"

#include "core/config/array_source.h"

namespace kpad::worker {
namespace {

Execute jobFor(const Run& run, const StoredBuffers& buffers, std::vector<const Descriptor*>& memory) {
    Execute job{run};
    for (const StoredBuffer& buffer : buffers) {
        job.inputIds.push_back(buffer.input->id);
        memory.insert(memory.end(),
                      {&buffer.input->memory.descriptor(), &buffer.output->descriptor(), &buffer.frames->descriptor()});
    }
    return job;
}

std::span<std::byte> marksOf(StoredBuffer& buffer) {
    if (!buffer.marks)
        buffer.marks = std::make_shared<SharedMemory>(buffer.form.count());
    return buffer.marks->bytes();
}

Verdict check(const PlannedExpectation& expectation, const Plan& plan, StoredBuffers& buffers) try {
    Arrays arrays;
    for (std::size_t i = 0; i < buffers.size(); ++i)
        addArrays(arrays, plan.buffers[i], buffers[i].input->memory.bytes(), buffers[i].output->bytes());
    StoredBuffer& buffer = buffers.at(expectation.buffer);
    return checkExpectation(expectation, buffer.form, buffer.output->bytes(), arrays, marksOf(buffer));
} catch (const Error& error) {
    throw badInput("expect.{}: {}", plan.buffers[expectation.buffer].name, error.what());
}

/// Beside its two copies, each buffer then needs a second input, a second output and its marks.
bool hasRoomToRunAgain(const Plan& plan) {
    std::uint64_t bytes = 0;
    for (const PlannedBuffer& buffer : plan.buffers)
        bytes += 4 * buffer.form.bytes() + buffer.form.count();
    return bytes <= 2 * cpuDeviceInfo().limits.memoryBytes;
}

/// Calls visit(i) for each element that the run left as it was.
template <class Visit>
void forEachUnchanged(const StoredBuffer& buffer, const Visit& visit) {
    const std::size_t size = sizeOf(buffer.form.type);
    const std::byte* before = buffer.input->memory.bytes().data();
    const std::byte* after = buffer.output->bytes().data();
    for (std::uint64_t i = 0, count = buffer.form.count(); i < count; ++i)
        if (std::memcmp(before + i * size, after + i * size, size) == 0)
            visit(i);
}

} // namespace

Execution RunService::execute(const Run& request, StoredBuffers& buffers, std::string& printed) {
    std::vector<const Descriptor*> memory;
    const Packet packet = Packet::of(0, jobFor(request, buffers, memory));
    auto execution =
        decode<Execution>(m_runner.call(packet, memory, request.options.timeoutSeconds, m_stop, m_onProgress, printed));
    const StoredBuffers unswapped = buffers;
    for (std::size_t i = 0; i < buffers.size(); ++i)
        buffers[i].output = unswapped.at(execution.storageOf.at(i)).output;
    return execution;
}

RunReport RunService::run(const Run& request) {
    const Plan& plan = request.plan;
    RunReport report{.unwritten = std::vector<std::uint64_t>(plan.buffers.size())};
    try {
        if (request.options.keepFrames)
            report.frameSteps = frameSteps(plan);
        const Stopwatch filling;
        StoredBuffers buffers = m_store.prepare(plan, report.frameSteps.size(), m_stop);
        report.fillMs = filling.milliseconds();
        report.timings = execute(request, buffers, report.printed).timings;
        for (const PlannedExpectation& expectation : plan.expectations)
            report.verdicts.push_back(check(expectation, plan, buffers));
        if (request.options.findsUnwritten && !hasRoomToRunAgain(plan))
            throw unavailable("There is too little memory to look for unwritten elements in buffers of this size.");
        if (request.options.findsUnwritten ||
            (!std::ranges::all_of(report.verdicts, &Verdict::holds) && hasRoomToRunAgain(plan)))
            findUnwritten(request, buffers, report);
        report.outcome = m_store.keep(std::move(buffers));
    } catch (const std::exception& error) {
        report.failure = Failure::from(error);
    }
    return report;
}

/// An element that has not changed may have been given the value that it had. So the run is made again with those
/// elements flipped: what is unchanged both times was never written.
void RunService::findUnwritten(const Run& request, StoredBuffers& buffers, RunReport& report) try {
    StoredBuffers again = m_store.prepare(request.plan, 0, m_stop);
    std::vector<std::size_t> suspects;
    for (std::size_t index = 0; index < buffers.size() && request.plan.swaps.empty(); ++index) {
        if (!request.plan.buffers[index].isWriteOnly)
            continue;
        const auto flipped = m_store.copyOf(*buffers[index].input);
        const std::size_t size = sizeOf(buffers[index].form.type);
        bool isSuspect = false;
        forEachUnchanged(buffers[index], [&](std::uint64_t i) {
            isSuspect = true;
            for (std::byte& each : flipped->memory.bytes().subspan(i * size, size))
                each = ~each;
        });
        if (isSuspect) {
            again[index].input = flipped;
            suspects.push_back(index);
        }
    }
    if (std::string ignored; !suspects.empty())
        execute(request, again, ignored);
    for (const std::size_t index : suspects) {
        const std::span<std::byte> marks = marksOf(buffers[index]);
        forEachUnchanged(again[index], [&](std::uint64_t i) {
            marks[i] |= kUnwritten;
            ++report.unwritten[index];
        });
    }
} catch (const Error&) {
    return; // The first run's result stands without the marks.
}

Measure::Reply RunService::measure(const Measure& request) {
    Sample job{.method = request.method};
    std::vector<StoredBuffers> buffers;
    std::vector<const Descriptor*> memory;
    for (const Run& side : request.sides)
        job.sides.push_back(jobFor(side, buffers.emplace_back(m_store.prepare(side.plan, 0, m_stop)), memory));
    std::string ignored;
    auto samples = decode<Measure::Reply>(m_runner.call(
        Packet::of(0, job), memory, request.sides.at(0).options.timeoutSeconds, m_stop, m_onProgress, ignored));
    if (samples.at(0).kernelMs) // CUPTI would slow every later launch.
        m_runner.retire();
    return samples;
}

} // namespace kpad::worker
