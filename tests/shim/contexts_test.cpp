#include "tests/shim/session.h"

#include <cudaTypedefs.h>

namespace kpad::test {
namespace {

CUcontext currentContext() {
    CUcontext context = nullptr;
    OK(cuCtxGetCurrent(&context));
    return context;
}

} // namespace

TEST_CASE("devices are counted and described") {
    CHECK(cuInit(1) == CUDA_ERROR_INVALID_VALUE);
    OK(cuInit(0));
    int count = 0;
    int value = 0;
    CUdevice device = -1;
    OK(cuDeviceGetCount(&count));
    CHECK(cuDeviceGet(&device, count) == CUDA_ERROR_INVALID_DEVICE);
    CHECK(cuDeviceGet(nullptr, 0) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(0), 0) == CUDA_ERROR_INVALID_VALUE);
    for (const auto& [attribute, expected] : {std::pair{CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
                                              {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
                                              {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
                                              {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
                                              {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
                                              {CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 1}}) {
        OK(cuDeviceGetAttribute(&value, attribute, 0));
        CHECK(value == expected);
    }
    std::array<char, 32> busId{};
    OK(cuDeviceGetPCIBusId(busId.data(), busId.size(), count - 1));
    OK(cuDeviceGetByPCIBusId(&device, busId.data()));
    CHECK(device == count - 1);
}

TEST_CASE("errors have their names and texts") {
    const char* text = nullptr;
    OK(cuGetErrorName(CUDA_ERROR_INVALID_PTX, &text));
    CHECK(std::string(text) == "CUDA_ERROR_INVALID_PTX");
    for (const auto& [code, expected] : {std::pair{CUDA_SUCCESS, "no error"},
                                         {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
                                         {CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"},
                                         {CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"}}) {
        OK(cuGetErrorString(code, &text));
        CHECK(std::string(text) == expected);
    }
    CHECK(cuGetErrorName(static_cast<CUresult>(998), &text) == CUDA_ERROR_INVALID_VALUE);
    CHECK(text == nullptr);
}

TEST_CASE("cuGetProcAddress gives the form that a version knew") {
    const Session session;
    void* address = nullptr;
    CUdriverProcAddressQueryResult status{};
    OK(cuGetProcAddress("cuMemAlloc", &address, 12000, 0, &status));
    CHECK(status == CU_GET_PROC_ADDRESS_SUCCESS);
    CUdeviceptr memory = 0;
    OK(reinterpret_cast<PFN_cuMemAlloc_v3020>(address)(&memory, 4));
    OK(cuGetProcAddress("cuMemsetD32", &address, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr));
    OK(reinterpret_cast<PFN_cuMemsetD32_v3020>(address)(memory, 9, 1));
    CHECK(download(memory, 1) == Ints{9});

    OK(cuGetProcAddress("cuLibraryLoadData", &address, 11000, 0, &status));
    CHECK((address == nullptr && status == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT));
    OK(cuGetProcAddress("cuNothing", &address, 12000, 0, &status));
    CHECK((address == nullptr && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    CHECK(cuGetProcAddress("cuInit", &address, 99000, 0, &status) == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("each thread has a stack of contexts") {
    const Session session;
    CUcontext second = createContext(0);
    CUcontext popped = nullptr;
    CHECK(currentContext() == second);
    OK(cuCtxPopCurrent(&popped));
    CHECK((popped == second && currentContext() == session.context));
    OK(cuCtxPushCurrent(second));
    OK(cuCtxDestroy(second));
    CHECK(currentContext() == session.context);

    std::vector<CUresult> elsewhere;
    std::thread([&] {
        CUdeviceptr memory = 0;
        elsewhere = {cuMemAlloc(&memory, 4), cuCtxPopCurrent(&popped), cuCtxSetCurrent(session.context),
                     cuMemAlloc(&memory, 4)};
    }).join();
    CHECK(elsewhere == std::vector{CUDA_ERROR_INVALID_CONTEXT, CUDA_ERROR_INVALID_CONTEXT, CUDA_SUCCESS, CUDA_SUCCESS});
}

TEST_CASE("the primary context lives while it is retained") {
    OK(cuInit(0));
    const auto isActive = [] {
        unsigned flags = 0;
        int active = 0;
        OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
        return active == 1;
    };
    CUcontext first = nullptr;
    CUcontext second = nullptr;
    OK(cuDevicePrimaryCtxRetain(&first, 0));
    OK(cuDevicePrimaryCtxRetain(&second, 0));
    CHECK((first == second && currentContext() == nullptr));
    OK(cuCtxPushCurrent(first));
    CUdeviceptr memory = upload({1});
    OK(cuDevicePrimaryCtxRelease(0));
    CHECK((isActive() && download(memory, 1) == Ints{1}));
    OK(cuDevicePrimaryCtxRelease(0));
    CHECK(!isActive());
    CHECK(cuMemAlloc(&memory, 4) == CUDA_ERROR_CONTEXT_IS_DESTROYED);
    CHECK(cuDevicePrimaryCtxRelease(0) == CUDA_ERROR_INVALID_CONTEXT);
    OK(cuCtxPopCurrent(&first));
}

TEST_CASE("a peer's memory can be copied, and used once access is enabled") {
    const Session session;
    int count = 0;
    int canAccess = 0;
    OK(cuDeviceGetCount(&count));
    OK(cuDeviceCanAccessPeer(&canAccess, 0, count - 1));
    CHECK((count > 1 || canAccess == 0));
    if (canAccess == 0) {
        WARN("There is no second device that can be a peer.");
        return;
    }
    CUcontext peer = createContext(count - 1);
    const CUdeviceptr theirs = upload({1, 2});
    OK(cuCtxPopCurrent(nullptr));
    const CUdeviceptr ours = upload({0, 0});
    OK(cuMemcpyPeer(ours, session.context, theirs, peer, 8));
    CHECK(download(ours, 2) == Ints{1, 2});

    CHECK(cuCtxDisablePeerAccess(peer) == CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
    OK(cuCtxEnablePeerAccess(peer, 0));
    CHECK(cuCtxEnablePeerAccess(peer, 0) == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
    OK(session.launch("add", 2, nullptr, theirs, 10));
    OK(cuCtxSynchronize());
    CHECK(download(theirs, 2) == Ints{11, 12});
    if (isStandIn()) { // On a GPU the fault would end every later test.
        OK(cuCtxDisablePeerAccess(peer));
        OK(session.launch("add", 2, nullptr, theirs, 10));
        CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
    }
    OK(cuCtxDestroy(peer));
}

TEST_CASE("threads share a context without losing each other's work") {
    const Session session;
    CUfunction add = session.kernel("add");
    std::atomic<int> wrong = 0;
    const auto work = [&](int amount) {
        CUstream stream = nullptr;
        wrong += cuCtxSetCurrent(session.context) + cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING);
        for (unsigned round = 0; round < 100; ++round) {
            CUdeviceptr memory = 0;
            unsigned value = 0;
            std::array<void*, 2> arguments{&memory, &amount};
            wrong += cuMemAlloc(&memory, 4);
            wrong += cuMemsetD32Async(memory, round, 1, stream);
            wrong += cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, arguments.data(), nullptr);
            wrong += cuMemcpyDtoHAsync(&value, memory, 4, stream);
            wrong += cuStreamSynchronize(stream);
            wrong += cuMemFree(memory) + (value == round + static_cast<unsigned>(amount) ? 0 : 1);
        }
    };
    {
        std::vector<std::jthread> threads;
        for (int i = 1; i <= 6; ++i)
            threads.emplace_back(work, 1000 * i);
    }
    CHECK(wrong == 0);
}

} // namespace kpad::test
