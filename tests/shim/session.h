#pragma once

#include "tests/support/catch.h"

#include <cuda.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#define OK(...) REQUIRE((__VA_ARGS__) == CUDA_SUCCESS)

namespace kpad::test {

bool isStandIn();
/// The kernels of session.cpp.
const std::string& testPtx();
CUcontext createContext(CUdevice device);

/// A context of its own, current on this thread, with the test kernels in it.
struct Session {
    Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { cuCtxDestroy(context); }

    CUfunction kernel(const char* name) const;
    /// On one block.
    template <class... Arguments>
    CUresult launch(const char* name, unsigned threads, CUstream stream, Arguments... arguments) const {
        void* addresses[] = {static_cast<void*>(&arguments)..., nullptr};
        return cuLaunchKernel(kernel(name), 1, 1, 1, threads, 1, 1, 0, stream, addresses, nullptr);
    }

    CUcontext context = nullptr;
    CUmodule module = nullptr;
};

using Ints = std::vector<int>;
CUdeviceptr upload(const Ints& values);
Ints download(CUdeviceptr address, std::size_t count);

/// Holds a stream back until it is opened.
class Gate {
public:
    explicit Gate(CUstream stream);
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;
    ~Gate();
    void open() { m_isOpen = true; }

private:
    CUstream m_stream;
    std::atomic<bool> m_isOpen = false;
};

} // namespace kpad::test
