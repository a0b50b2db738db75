#pragma once

#include "core/shim/work_queue.h"

#include <chrono>
#include <cuda.h>
#include <map>
#include <memory>
#include <set>

namespace kpad::shim {

struct Context {
    CUdevice device = 0;
    unsigned flags = 0;
    bool isPrimary = false;
    bool isActive = true; ///< A primary context keeps its handle while it is not.
    unsigned retains = 0;
    CUcontext handle = nullptr;

    CUresult fault = CUDA_SUCCESS; ///< Once a kernel has faulted, every call that needs the context returns this.
    Ticket latest = 0;             ///< Of any of its streams.
    Ticket latestBlocking = 0;     ///< Of those that the default stream waits for.
    std::set<CUcontext> peers;     ///< Its kernels may use their memory.
    std::map<CUlimit, std::size_t> limits;
    CUfunc_cache cachePreference = CU_FUNC_CACHE_PREFER_NONE;
};

struct Stream {
    std::shared_ptr<Context> context;
    unsigned flags = 0;
    int priority = 0;
    bool isDefault = false;
    Ticket latest = 0;
};

struct Event {
    std::shared_ptr<Context> context;
    unsigned flags = 0;
    Ticket ticket = 0;
    std::shared_ptr<std::chrono::steady_clock::time_point> time; ///< Of its latest record; null before the first.
};

} // namespace kpad::shim
