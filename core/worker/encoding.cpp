#include "core/worker/message_list.h"
#include "core/worker/validation.h"
#include "core/worker/wire.h"

#include <nlohmann/json.hpp>

namespace kpad {
namespace {

// NOLINTBEGIN(readability-identifier-naming): the library's names.

/// The library's own conversions cast any number to any integer or enumeration.
template <class T, class = void>
struct Strict : nlohmann::adl_serializer<T> {};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, double,
                                  std::allocator, Strict>;

template <class T>
struct Strict<T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>>> : nlohmann::adl_serializer<T> {
    template <class Value>
    static void from_json(const Value& json, T& value) {
        const auto* positive = json.template get_ptr<const std::uint64_t*>();
        const auto* any = json.template get_ptr<const std::int64_t*>();
        worker::require(positive ? std::in_range<T>(*positive) : any && std::in_range<T>(*any), "a number");
        value = positive ? static_cast<T>(*positive) : static_cast<T>(*any);
    }
};

template <class T>
struct Strict<T, std::enable_if_t<std::is_enum_v<T>>> : nlohmann::adl_serializer<T> {
    template <class Value>
    static void from_json(const Value& json, T& value) {
        value = static_cast<T>(json.template get<std::underlying_type_t<T>>());
        worker::require(value <= worker::lastOf(value), "a kind");
    }
};

template <>
struct Strict<Bytes> {
    template <class Value>
    static void to_json(Value& json, const Bytes& bytes) {
        const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.data());
        json = Value::binary(std::vector<std::uint8_t>(start, start + bytes.size()));
    }
    template <class Value>
    static void from_json(const Value& json, Bytes& bytes) {
        const auto raw = std::as_bytes(std::span(json.get_binary()));
        bytes.assign(raw.begin(), raw.end());
    }
};

template <class T>
struct Strict<std::optional<T>> {
    template <class Value>
    static void to_json(Value& json, const std::optional<T>& value) {
        json = value ? Value(*value) : Value();
    }
    template <class Value>
    static void from_json(const Value& json, std::optional<T>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
    }
};

} // namespace

#define KPAD_WRITE_FIELD(name) json[#name] = value.name;
#define KPAD_READ_FIELD(name) json.at(#name).get_to(value.name);
#define KPAD_FIELDS(Type, ...)                                                                                         \
    [[maybe_unused]] static void to_json(Json& json, const Type& value) {                                              \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KPAD_WRITE_FIELD, __VA_ARGS__))                                       \
    }                                                                                                                  \
    [[maybe_unused]] static void from_json(const Json& json, Type& value) {                                            \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(KPAD_READ_FIELD, __VA_ARGS__))                                        \
        kpad::worker::validate(value);                                                                                 \
    }

KPAD_FIELDS(Number, kind, bits)
KPAD_FIELDS(ArrayForm, type, shape, columnMajor)
KPAD_FIELDS(Slice, start, counts, strides)
KPAD_FIELDS(Summary, min, max, mean, nanCount, infinityCount)
KPAD_FIELDS(Histogram, start, binWidth, counts)
KPAD_FIELDS(Envelope, bucketSize, low, high)
KPAD_FIELDS(Tolerance, relative, absolute, followsValues)
KPAD_FIELDS(Mismatch, index, got, want, excess)
KPAD_FIELDS(Verdict, mismatches, worst, largestError, tolerance)
KPAD_FIELDS(Diagnostic, severity, file, line, column, message)
KPAD_FIELDS(Field, name, typeName, kind, offset, size, scalar, eitherSign, bitOffset, bitCount, handleKind, enumerators,
            children, textureModes, isVector)
KPAD_FIELDS(SamplerUse, isSurface, takesIndex, rank, channels, type)
KPAD_FIELDS(KernelHabits, dimensions, readsBlockIndex, usesDynamicShared, syncsGrid, readPointers, writtenPointers,
            samplers, boundedAxes)
KPAD_FIELDS(StatedLaunch::Argument, value, allocatedBytes)
KPAD_FIELDS(StatedLaunch, grid, block, sharedBytes, arguments)
KPAD_FIELDS(KernelTemplate, name, parameters)
KPAD_FIELDS(Kernel, name, symbol, aliases, parameters, parameterBytes, registers, sharedBytes, localBytes,
            spillStoreBytes, spillLoadBytes, barriers, maxThreads, requiredBlock, cluster, habits, stated)
KPAD_FIELDS(ModuleVariable, name, symbol, type)
KPAD_FIELDS(DeviceCode, ptx, cubin, sourcePath, toolkitFolders, deviceRuntime)
KPAD_FIELDS(Program, compiled, architecture, compiler, code, log, diagnostics, kernels, templates, whyNoKernel,
            variables, setAside, headers, allowedFolders, crossesBoundary, unusedCubin, compileMs, isFromCache)
KPAD_FIELDS(CompileRequest, path, source, architecture, options, instances, spellings, boundary)
KPAD_FIELDS(ToolkitNeeds, driverMajor, architecture)
KPAD_FIELDS(RecordField, name, type, offset)
KPAD_FIELDS(Records, size, fields)
KPAD_FIELDS(Sampler, isSurface, isLinearMemory, type, channels, rank, size, address, interpolates, hasUnitCoordinates,
            readsAsUnit)
KPAD_FIELDS(ArrayWish, name, type, shape, scalarsPerElement, records, takesBits)
KPAD_FIELDS(ArraySource, file, stamp, wish, expression, variables, seed)
KPAD_FIELDS(PlannedBuffer, name, form, source, isOutput, isWriteOnly, records, fieldSources, symbol)
KPAD_FIELDS(BufferUse, at, buffer, offset, copyBytes, sampler)
KPAD_FIELDS(PackedBytes, bytes, uses)
KPAD_FIELDS(PlannedSymbol, symbol, value)
KPAD_FIELDS(LaunchShape, grid, block, sharedBytes, cooperative)
KPAD_FIELDS(PlannedLaunch, kernel, symbol, shape, parameterOffsets, parameters)
KPAD_FIELDS(PlannedExpectation, buffer, source, tolerance)
KPAD_FIELDS(Plan, buffers, symbols, stepCount, launches, wordsByStep, swaps, expectations)
KPAD_FIELDS(DeviceLimits, owner, threadsPerBlock, block, grid, registersPerBlock, sharedBytesPerBlock, memoryBytes,
            architecture, threadsPerMultiprocessor, sharedBytesPerMultiprocessor, multiprocessors)
KPAD_FIELDS(DeviceInfo, id, name, architecture, driverMajor, limits)
KPAD_FIELDS(DeviceList, devices, whyNoGpu)
KPAD_FIELDS(Timings, uploadMs, downloadMs, launchMs)
KPAD_FIELDS(Execution, timings, storageOf)

namespace measure {
KPAD_FIELDS(Method, isHot, isThorough, tracesKernels)
KPAD_FIELDS(Samples, milliseconds, launchMs, throttled, clockMhz, kernelMs, warmUps, whyStopped)
} // namespace measure

namespace ptx {
KPAD_FIELDS(SourceLine, file, line)
} // namespace ptx

namespace engine {
KPAD_FIELDS(ExecutionPoint, launch, block, tick, lane, isInDebugBuild)
KPAD_FIELDS(Finding, kind, place, otherPlace, message, count, point, isFatal, isDoubtful)
KPAD_FIELDS(Traffic, requests, cost, ideal)
KPAD_FIELDS(Counters, executions, lanes, branches, divergentBranches, globalLoads, globalStores, sharedLoads,
            sharedStores, globalAtomics)
KPAD_FIELDS(WarpRequest, isShared, isStore, bytes, lanes, addresses, elements, block, warp, traffic)
KPAD_FIELDS(InstructionProfile, ptxLine, mnemonic, place, callers, counters, worst)
KPAD_FIELDS(WriterMap, blocks, threads)
KPAD_FIELDS(ElementOrigin::Reads, buffer, count, indices)
KPAD_FIELDS(ElementOrigin, element, point, writer, place, reads)
KPAD_FIELDS(Breakpoint, place, condition)
KPAD_FIELDS(StepCommand, kind, warp, breakpoints, target)
KPAD_FIELDS(StepView::Row, name, values)
KPAD_FIELDS(StepView::SharedArray, name, columns, isFlat, values)
KPAD_FIELDS(StepView, isOver, news, kernel, block, warp, lane, activeLanes, place, ptxLine, threads, warps, variables,
            registers, shared)
} // namespace engine

namespace worker {

KPAD_FIELDS(Hello, protocol, version)
KPAD_FIELDS(Failure, status, message, file, line)
KPAD_FIELDS(Progress, phase, share)
KPAD_FIELDS(Toolchain, compiler, library, architectures)
KPAD_FIELDS(DescribeToolchain, needs)
KPAD_FIELDS(Compile, request, needs, scratchFolder, precompiles)
KPAD_FIELDS(WarmUp, job)
KPAD_FIELDS(RunOptions, timeoutSeconds, hostThreads, keepFrames, findsUnwritten)
KPAD_FIELDS(RunReport, failure, printed, outcome, fillMs, timings, verdicts, frameSteps, unwritten)
KPAD_FIELDS(Run, device, code, plan, options)
KPAD_FIELDS(Execute, run, inputIds)
KPAD_FIELDS(BufferAt, outcome, buffer, moment, field)
KPAD_FIELDS(Measure, sides, method)
KPAD_FIELDS(Sample, sides, method)
KPAD_FIELDS(CompareBuffers, got, want, tolerance)
KPAD_FIELDS(ReadSlice, source, slice)
KPAD_FIELDS(Summarize, source)
KPAD_FIELDS(CountBins, source, maxBins)
KPAD_FIELDS(TraceEnvelope, source, start, count, maxBuckets)
KPAD_FIELDS(SaveArray, source, path, name, stretches)
KPAD_FIELDS(ReleaseOutcome, outcome)
KPAD_FIELDS(Pulse, intervalMs)
KPAD_FIELDS(HeldFile, path, bytes, isWhole)
KPAD_FIELDS(FindFiles, names)
KPAD_FIELDS(StoreFile, name, offset, bytes, isLast)
KPAD_FIELDS(OpenRun, run)
KPAD_FIELDS(CheckRun, unsetLines)
KPAD_FIELDS(CheckReport, findings, failure, badReads, memoryBytes, milliseconds)
KPAD_FIELDS(ProfileReport, launches, milliseconds)
KPAD_FIELDS(MapWriters, buffer)
KPAD_FIELDS(TraceElement, buffer, byte)
KPAD_FIELDS(Step, script)
// NOLINTEND(readability-identifier-naming)

template <class Message>
std::string encode([[maybe_unused]] const Message& message) {
    std::string bytes;
    if constexpr (!std::is_empty_v<Message>)
        Json::to_msgpack(Json(message), bytes);
    return bytes;
}

template <class Message>
Message decode([[maybe_unused]] std::string_view bytes) try {
    if constexpr (std::is_empty_v<Message>) {
        return {};
    } else {
        validateNesting(bytes);
        return Json::from_msgpack(bytes).get<Message>();
    }
} catch (const Json::exception& error) {
    throw unavailable("A message between Kernelpad's processes was damaged: {}", error.what());
}

#define KPAD_INSTANTIATE(Type)                                                                                         \
    template std::string encode<Type>(const Type&);                                                                    \
    template Type decode<Type>(std::string_view);
KPAD_MESSAGES(KPAD_INSTANTIATE)

} // namespace worker
} // namespace kpad
