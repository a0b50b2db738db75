#include "core/workers/buffer_store.h"

#include "core/config/array_source.h"

namespace kpad::worker {
namespace {

/// The name counts too: a device keeps one working copy for each input id.
bool isSameInput(const PlannedBuffer& a, const PlannedBuffer& b) {
    return a.name == b.name && a.form == b.form && a.source == b.source && a.records == b.records &&
           a.fieldSources == b.fieldSources && a.symbol.empty() && b.symbol.empty();
}

} // namespace

StoredBuffers BufferStore::prepare(const Plan& plan, std::size_t frameCount, const std::stop_token& stop) {
    const std::scoped_lock lock(m_inputsMutex);
    std::erase_if(m_latestInputs, [&](const auto& input) {
        return std::ranges::none_of(plan.buffers,
                                    [&](const PlannedBuffer& buffer) { return isSameInput(buffer, input->recipe); });
    });
    StoredBuffers stored;
    for (const PlannedBuffer& buffer : plan.buffers) {
        const std::uint64_t bytes = buffer.form.bytes();
        auto input =
            std::ranges::find_if(m_latestInputs, [&](const auto& known) { return isSameInput(buffer, known->recipe); });
        if (input == m_latestInputs.end()) {
            auto made = std::make_shared<const StoredInput>(StoredInput{m_nextInput++, buffer, SharedMemory(bytes)});
            try {
                fillBuffer(buffer, made->memory.bytes(), stop);
            } catch (const Error& error) {
                if (error.status() != Status::BadInput)
                    throw;
                throw badInput("buffers.{}.{}: {}", buffer.name, buffer.source.file.empty() ? "fill" : "file",
                               error.what());
            }
            input = m_latestInputs.insert(m_latestInputs.end(), std::move(made));
        }
        const std::uint64_t frameBytes = isAnimated(plan, stored.size()) ? frameCount * bytes : 0;
        stored.push_back(
            {buffer.form, *input, std::make_shared<SharedMemory>(bytes), std::make_shared<SharedMemory>(frameBytes)});
    }
    return stored;
}

std::shared_ptr<const StoredInput> BufferStore::copyOf(const StoredInput& input) {
    auto copy = std::make_shared<const StoredInput>(
        StoredInput{m_nextInput++, input.recipe, SharedMemory(input.memory.bytes().size())});
    std::ranges::copy(input.memory.bytes(), copy->memory.bytes().begin());
    return copy;
}

std::uint64_t BufferStore::keep(StoredBuffers buffers) {
    const std::scoped_lock lock(m_mutex);
    m_outcomes[m_nextOutcome] = std::make_shared<const StoredBuffers>(std::move(buffers));
    return m_nextOutcome++;
}

void BufferStore::release(std::uint64_t outcome) {
    const std::scoped_lock lock(m_mutex);
    m_outcomes.erase(outcome);
}

BufferStore::View BufferStore::view(const BufferAt& source) const {
    const std::scoped_lock lock(m_mutex);
    const auto found = m_outcomes.find(source.outcome);
    if (found == m_outcomes.end() || source.buffer >= found->second->size())
        throw unavailable("That run's buffers are gone. Run again.");
    const StoredBuffer& buffer = (*found->second)[source.buffer];
    if (source.moment == BufferAt::kMarks)
        return {{ElementType::U8, buffer.form.shape},
                {ElementType::U8, buffer.marks ? buffer.marks->bytes() : std::span<std::byte>()},
                found->second};
    std::span<const std::byte> bytes =
        source.moment == BufferAt::kBefore ? buffer.input->memory.bytes() : buffer.output->bytes();
    // A buffer that the loop leaves alone has no frames, and looks the same at every step.
    const auto frames = buffer.frames->bytes();
    if (const auto frame = static_cast<std::uint64_t>(source.moment);
        !bytes.empty() && frame < frames.size() / bytes.size())
        bytes = frames.subspan(frame * bytes.size(), bytes.size());
    if (!source.field)
        return {buffer.form, {buffer.form.type, bytes}, found->second, buffer.input->recipe.records};
    const Records& records = buffer.input->recipe.records;
    const auto values = std::make_shared<const Bytes>(records.gather(bytes, *source.field));
    const ArrayForm form = records.formOfField(buffer.form, *source.field);
    return {form, {form.type, *values}, values};
}

} // namespace kpad::worker
