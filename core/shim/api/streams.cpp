// Streams, events, and calls back to the host.
#include "core/shim/driver.h"

using namespace kpad;
using namespace kpad::shim;

namespace {

using Clock = std::chrono::steady_clock;

std::shared_ptr<Event> usableEvent(CUevent handle) {
    std::shared_ptr<Event> event = state().events.at(handle);
    checkUsable(*event->context);
    return event;
}

} // namespace

extern "C" {

CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int priority) {
    return serve([&](Driver& driver) {
        const auto context = driver.current();
        require(handle && flags <= CU_STREAM_NON_BLOCKING);
        *handle = driver.streams.add({context, flags, std::clamp(priority, kHighestPriority, 0)});
    });
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
    return cuStreamCreateWithPriority(handle, flags, 0);
}

CUresult cuStreamDestroy_v2(CUstream handle) {
    return serve([&](Driver& driver) { driver.streams.take(handle); });
}

CUresult cuStreamGetPriority(CUstream handle, int* priority) {
    return serve([&](Driver& driver) { given(priority) = driver.stream(handle)->priority; });
}

CUresult cuStreamGetFlags(CUstream handle, unsigned* flags) {
    return serve([&](Driver& driver) { given(flags) = driver.stream(handle)->flags; });
}

CUresult cuStreamGetId(CUstream handle, unsigned long long* id) {
    return serve([&](Driver& driver) {
        const auto stream = driver.stream(handle);
        given(id) = stream->isDefault ? reinterpret_cast<std::uintptr_t>(stream->context->handle)
                                      : reinterpret_cast<std::uintptr_t>(handle);
    });
}

CUresult cuStreamGetDevice(CUstream handle, CUdevice* device) {
    return serve([&](Driver& driver) { given(device) = driver.stream(handle)->context->device; });
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
    return serve([&](Driver& driver) { given(context) = driver.stream(handle)->context->handle; });
}

#if CUDA_VERSION >= 12050
CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext* context, CUgreenCtx* greenContext) {
    setIfWanted(greenContext, nullptr);
    return cuStreamGetCtx(handle, context);
}
#endif

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
    return serve([&](Driver& driver) {
        driver.stream(handle);
        given(status) = CU_STREAM_CAPTURE_STATUS_NONE;
    });
}

CUresult cuStreamQuery(CUstream handle) {
    return serve(
        [&](Driver& driver) { require(driver.queue.isDone(driver.stream(handle)->latest), CUDA_ERROR_NOT_READY); });
}

CUresult cuStreamSynchronize(CUstream handle) {
    return serve([&](Driver& driver) {
        const auto stream = driver.stream(handle);
        driver.waitFor(stream->latest, *stream->context);
    });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return serve([&](Driver& driver) {
        require(flags == CU_EVENT_WAIT_DEFAULT);
        Driver::extend(*driver.stream(stream), driver.events.at(event)->ticket);
    });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
    return serve([&](Driver& driver) {
        require(function != nullptr);
        driver.submit(*driver.stream(stream), [=] { callBack([&] { function(data); }); }, WorkQueue::Pace::Open);
    });
}

// Unlike a host function, it is called after a fault too, and is told of it.
CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void* data, unsigned flags) {
    return serve([&](Driver& driver) {
        const auto stream = driver.stream(handle);
        require(callback && flags == 0);
        const auto job = [=] { callBack([&, status = stream->context->fault] { callback(handle, status, data); }); };
        Driver::extend(*stream, driver.queue.submit(job, WorkQueue::Pace::Open));
    });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
    return serve([&](Driver& driver) {
        const auto context = driver.current();
        require(handle && flags < 2 * CU_EVENT_INTERPROCESS);
        require((flags & CU_EVENT_INTERPROCESS) == 0 || (flags & CU_EVENT_DISABLE_TIMING) != 0);
        *handle = driver.events.add({context, flags});
    });
}

CUresult cuEventDestroy_v2(CUevent handle) {
    return serve([&](Driver& driver) { driver.events.take(handle); });
}

CUresult cuEventRecordWithFlags(CUevent handle, CUstream streamHandle, unsigned flags) {
    return serve([&](Driver& driver) {
        Event& event = *usableEvent(handle);
        const auto stream = driver.stream(streamHandle);
        require(flags == CU_EVENT_RECORD_DEFAULT);
        require(event.context == stream->context, CUDA_ERROR_INVALID_HANDLE);
        event.time = std::make_shared<Clock::time_point>();
        event.ticket = driver.submit(*stream, [time = event.time] { *time = Clock::now(); });
    });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}

CUresult cuEventQuery(CUevent handle) {
    return serve(
        [&](Driver& driver) { require(driver.queue.isDone(usableEvent(handle)->ticket), CUDA_ERROR_NOT_READY); });
}

CUresult cuEventSynchronize(CUevent handle) {
    return serve([&](Driver& driver) {
        const auto event = usableEvent(handle);
        driver.waitFor(event->ticket, *event->context);
    });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent startHandle, CUevent endHandle) {
    return serve([&](Driver& driver) {
        const auto start = usableEvent(startHandle);
        const auto end = usableEvent(endHandle);
        require(start->time && end->time && ((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING) == 0 &&
                    start->context == end->context,
                CUDA_ERROR_INVALID_HANDLE);
        require(driver.queue.isDone(std::max(start->ticket, end->ticket)), CUDA_ERROR_NOT_READY);
        given(milliseconds) = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    });
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    return cuEventElapsedTime_v2(milliseconds, start, end);
}

} // extern "C"
