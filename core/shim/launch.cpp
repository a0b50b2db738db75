#include "core/shim/launch.h"

#include "core/platform/host.h"
#include "core/program/kernel_traits.h"
#include "core/shim/driver.h"
#include "core/shim/run.h"

namespace kpad::shim {
namespace {

void checkShape(const Function& function, const LaunchShape& shape) {
    const Kernel& kernel = *function.kernel;
    const GpuModel& limits = state().limits;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        require(shape.grid[axis] != 0 && shape.grid[axis] <= limits.grid[axis]);
        require(shape.block[axis] != 0 && shape.block[axis] <= limits.block[axis]);
        require(shape.grid[axis] % kernel.cluster[axis] == 0, CUDA_ERROR_INVALID_CLUSTER_SIZE);
    }
    require(volume(kernel.cluster) <=
                (function.tuning->allowsNonPortableClusters ? kMaxClusterBlocks : kPortableClusterBlocks),
            CUDA_ERROR_INVALID_CLUSTER_SIZE);
    const auto& directives = function.module->image->definitionOf(kernel).tuning;
    require(!directives.contains("explicitcluster") || directives.contains("reqnctapercluster"),
            CUDA_ERROR_INVALID_CLUSTER_SIZE);
    require(std::cmp_less_equal(volume(shape.block), maxThreadsOf(kernel)));
    require(volume(kernel.requiredBlock) == 0 || shape.block == kernel.requiredBlock);
    require(std::cmp_less_equal(shape.sharedBytes, maxDynamicSharedBytesOf(kernel, *function.tuning)));
    if (shape.cooperative)
        require(std::cmp_less_equal(volume(shape.grid), kMultiprocessors * residentBlocksOf(kernel, volume(shape.block),
                                                                                            shape.sharedBytes)),
                CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

void copyPackedParameters(void** extra, Bytes& parameters) {
    const std::byte* buffer = nullptr;
    const std::size_t* size = nullptr;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        require(extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER || extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE);
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer = static_cast<const std::byte*>(extra[1]);
        else
            size = static_cast<const std::size_t*>(extra[1]);
    }
    if (parameters.empty())
        return;
    // A host struct may be padded past the last parameter.
    require(given(size) >= parameters.size(), CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
    std::copy_n(&given(buffer), parameters.size(), parameters.begin());
}

void chooseForm(ArgumentBuffer& buffer, const std::map<std::uint64_t, ElementType>& pointees) {
    const auto pointee = pointees.find(buffer.uses.begin()->first);
    const ElementType type = pointee == pointees.end() ? ElementType::U8 : pointee->second;
    const bool isWhole =
        buffer.block.bytes.size() % sizeOf(type) == 0 &&
        std::ranges::all_of(buffer.uses, [&](const auto& use) { return use.second % sizeOf(type) == 0; });
    buffer.form.type = isWhole ? type : ElementType::U8;
    buffer.form.shape = {buffer.block.bytes.size() / sizeOf(buffer.form.type)};
}

// No number that a program would pass for its own sake is as large, and as particular, as a live address.
std::vector<ArgumentBuffer> buffersOf(const Launch& launch) {
    std::vector<ArgumentBuffer> buffers;
    for (const Field& parameter : launch.kernel().parameters) {
        for (std::uint64_t at = roundUp(parameter.offset, 8); at + 8 <= parameter.offset + parameter.size; at += 8) {
            const auto pointer = loadAs<std::uint64_t>(&launch.parameters[at]);
            const MemoryBlock* block = state().memory.find(pointer);
            block = block ? block : state().memory.find(pointer - 1); // It may mark the end of a range.
            if (!block || pointer - block->address > block->bytes.size())
                continue;
            auto buffer =
                std::ranges::find(buffers, block->id, [](const ArgumentBuffer& each) { return each.block.id; });
            if (buffer == buffers.end())
                buffer = buffers.insert(buffer, {parameter.size == 8
                                                     ? parameter.name
                                                     : fmt::format("{}_at{}", parameter.name, at - parameter.offset),
                                                 *block});
            buffer->uses[at] = pointer - block->address;
        }
    }
    Function& function = *launch.function;
    if (!function.pointees)
        function.pointees = pointeeTypesOf(launch.module().image->definitionOf(launch.kernel()));
    for (ArgumentBuffer& buffer : buffers)
        chooseForm(buffer, *function.pointees);
    return buffers;
}

} // namespace

int maxThreadsOf(const Kernel& kernel) {
    const std::uint64_t most = state().limits.threadsPerBlock;
    const std::uint64_t own = kernel.maxThreads != 0 ? kernel.maxThreads : volume(kernel.requiredBlock);
    return static_cast<int>(own != 0 ? std::min(own, most) : most);
}

int maxDynamicSharedBytesOf(const Kernel& kernel, const FunctionAttributes& tuning) {
    return tuning.maxDynamicSharedBytes.value_or(
        static_cast<int>(GpuModel::kSharedBytesWithoutOptIn - kernel.sharedBytes));
}

int residentBlocksOf(const Kernel& kernel, std::uint64_t blockThreads, std::uint64_t dynamicSharedBytes) {
    return static_cast<int>(
        occupancyOf(state().limits, kernel.resourcesOfBlock(blockThreads, dynamicSharedBytes)).blocks);
}

Launch prepareLaunch(std::shared_ptr<Function> function, const LaunchShape& shape, void** arguments, void** extra) {
    const Kernel& kernel = *function->kernel;
    checkShape(*function, shape);
    require(!(arguments && extra) && (arguments || extra || kernel.parameters.empty()));
    if (!function->obstacle.empty()) {
        sayOnce(function->obstacle + (settings().checks ? "\nSo that kernel is not checked." : ""));
        throw ApiError{CUDA_ERROR_NOT_SUPPORTED};
    }
    Bytes parameters(kernel.parameterBytes);
    if (extra)
        copyPackedParameters(extra, parameters);
    for (std::size_t i = 0; arguments && i < kernel.parameters.size(); ++i)
        std::copy_n(&given(static_cast<const std::byte*>(arguments[i])), kernel.parameters[i].size,
                    parameters.data() + kernel.parameters[i].offset);
    return {std::move(function), shape, std::move(parameters)};
}

void submitLaunch(const Launch& launch, Stream& stream) {
    static const bool isBlocking = environmentVariable("CUDA_LAUNCH_BLOCKING") == "1";
    Driver& driver = state();
    const Context& context = *launch.module().context;
    const bool isAlone =
        std::ranges::count_if(driver.contexts.all(), [](const auto& each) { return each.second->isActive; }) == 1;
    const Ticket ticket = driver.submit(
        stream,
        [launch, buffers = buffersOf(launch),
         foreign = isAlone ? std::vector<std::uint64_t>() : driver.memory.foreignTo(context)] {
            runLaunch(launch, buffers, foreign);
        },
        WorkQueue::Pace::Open);
    if (isBlocking)
        driver.waitFor(ticket, context);
}

} // namespace kpad::shim
