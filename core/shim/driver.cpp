#include "core/shim/driver.h"

#include <atomic>
#include <cstdlib>
#include <future>
#include <pthread.h>
#include <thread>

namespace kpad::shim {
namespace {

std::atomic<Driver*> instance = nullptr; // Never destroyed: a program may still call while it exits.
std::atomic<bool> isForkedChild = false;
thread_local bool isInCallback = false;

/// A launch that nobody waits for must still be checked or captured.
void finishAtExit() {
    std::promise<void> finished;
    const std::jthread reminder([done = finished.get_future()] {
        if (done.wait_for(std::chrono::seconds(2)) == std::future_status::timeout)
            sayOnce("The program has ended, but its launches have not. Ctrl+C stops waiting for them.");
    });
    serve([](Driver& driver) { driver.queue.takeTurn(); });
    finished.set_value();
}

} // namespace

Driver::Driver() : limits(GpuModel::ofArchitecture(settings().architecture, Memory::totalBytes())) {
    limits.multiprocessors = kMultiprocessors;
    for (CUdevice device = 0; device < settings().devices; ++device) {
        primaries.push_back(std::make_shared<Context>(Context{.device = device, .isPrimary = true, .isActive = false}));
        primaries.back()->handle = contexts.add(primaries.back());
    }
}

std::shared_ptr<Context> Driver::named(CUcontext handle) const {
    if (!handle) {
        require(!contextStack().empty(), CUDA_ERROR_INVALID_CONTEXT);
        handle = contextStack().back();
        require(contexts.has(handle), CUDA_ERROR_CONTEXT_IS_DESTROYED);
    }
    std::shared_ptr<Context> context = contexts.at(handle);
    require(context->isActive, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    return context;
}

std::shared_ptr<Context> Driver::current() const {
    std::shared_ptr<Context> context = named();
    checkUsable(*context);
    return context;
}

std::shared_ptr<Stream> Driver::stream(CUstream handle) const {
    if (!handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
        const std::shared_ptr<Context> context = current();
        return std::make_shared<Stream>(
            Stream{.context = context, .isDefault = true, .latest = context->latestBlocking});
    }
    std::shared_ptr<Stream> found = streams.at(handle);
    checkUsable(*found->context);
    return found;
}

void Driver::checkDevice(CUdevice device) const {
    require(device >= 0 && static_cast<std::size_t>(device) < primaries.size(), CUDA_ERROR_INVALID_DEVICE);
}

Ticket Driver::submit(Stream& stream, WorkQueue::Job work, WorkQueue::Pace pace) {
    const Ticket ticket = queue.submit(
        [context = stream.context, job = std::move(work)] {
            try {
                if (context->fault == CUDA_SUCCESS && context->isActive)
                    job();
            } catch (const std::exception& error) {
                sayOnce(error.what());
                context->fault = CUDA_ERROR_LAUNCH_FAILED;
            }
        },
        pace);
    extend(stream, ticket);
    return ticket;
}

void Driver::extend(Stream& stream, Ticket ticket) {
    Context& context = *stream.context;
    stream.latest = std::max(stream.latest, ticket);
    context.latest = std::max(context.latest, ticket);
    if ((stream.flags & CU_STREAM_NON_BLOCKING) == 0)
        context.latestBlocking = std::max(context.latestBlocking, ticket);
}

void Driver::waitFor(Ticket ticket, const Context& context) {
    queue.waitFor(ticket);
    checkUsable(context);
}

void Driver::takeTurn(const Context& context) {
    queue.takeTurn();
    checkUsable(context);
}

void Driver::clear(const std::shared_ptr<Context>& context) {
    const auto isOwn = [&](const auto& object) { return object.context == context; };
    context->isActive = false;
    streams.eraseIf(isOwn);
    events.eraseIf(isOwn);
    for (const auto& [handle, module] : std::map(modules.all()))
        if (isOwn(*module))
            unloadModule(handle);
    std::vector<std::shared_ptr<Array>> ownArrays;
    for (const auto& [handle, array] : std::map(arrays.all()))
        if (isOwn(*array))
            ownArrays.push_back(arrays.take(handle));
    // Work that was issued while the caller waited for its turn may still use this memory.
    queue.submit(
        [this, ownArrays, blocks = memory.withdrawAll(*context)] {
            for (const auto& array : ownArrays)
                memory.space().dropSamplersOver(array->texels);
            for (const MemoryBlock& block : blocks)
                memory.release(block);
        },
        WorkQueue::Pace::Brief);
    for (const auto& [handle, other] : contexts.all())
        other->peers.erase(context->handle);
    context->fault = CUDA_SUCCESS;
    context->peers.clear();
    context->limits.clear();
}

Driver& state() {
    return *instance;
}

std::vector<CUcontext>& contextStack() {
    // A thread_local vector would be gone before the program's own destructors and exit handlers have run.
    static const pthread_key_t key = [] {
        pthread_key_t made{};
        pthread_key_create(&made, [](void* stack) { delete static_cast<std::vector<CUcontext>*>(stack); });
        return made;
    }();
    if (!pthread_getspecific(key))
        pthread_setspecific(key, new std::vector<CUcontext>);
    return *static_cast<std::vector<CUcontext>*>(pthread_getspecific(key));
}

void checkUsable(const Context& context) {
    require(context.isActive, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    require(context.fault == CUDA_SUCCESS, context.fault);
}

CUresult initialize() try {
    static std::once_flag once;
    if (isForkedChild)
        return CUDA_ERROR_NOT_INITIALIZED;
    std::call_once(once, [] {
        instance = new Driver;
        pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });
        if (settings().checks || !settings().captureFolder.empty())
            std::atexit(finishAtExit);
        emit(trace::Start());
    });
    return CUDA_SUCCESS;
} catch (const std::exception& error) {
    sayOnce(error.what());
    return CUDA_ERROR_UNKNOWN;
}

CUresult serve(const std::function<void(Driver&)>& call) noexcept try {
    require(instance != nullptr && !isForkedChild, CUDA_ERROR_NOT_INITIALIZED);
    require(!isInCallback, CUDA_ERROR_NOT_PERMITTED);
    const std::scoped_lock lock(state().mutex);
    call(state());
    return CUDA_SUCCESS;
} catch (const ApiError& refusal) {
    return refusal.code;
} catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
} catch (const std::exception& error) {
    sayOnce(error.what());
    return CUDA_ERROR_UNKNOWN;
}

void callBack(const std::function<void()>& callback) {
    isInCallback = true;
    state().queue.unlocked(callback);
    isInCallback = false;
}

} // namespace kpad::shim
