#include "tests/shim/session.h"

#include <numeric>

namespace kpad::test {

TEST_CASE("allocations are aligned, bounded and freed once") {
    const Session session;
    CUdeviceptr memory = 0;
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    CHECK(cuMemAlloc(&memory, 0) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemAlloc(nullptr, 4) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemAlloc(&memory, 1ULL << 45) == CUDA_ERROR_OUT_OF_MEMORY);
    OK(cuMemAlloc(&memory, 1000));
    CHECK(memory % 256 == 0);
    OK(cuMemGetAddressRange(&start, &bytes, memory + 999));
    CHECK((start == memory && bytes == 1000));

    std::array<char, 1001> host{};
    CHECK(cuMemcpyHtoD(memory, host.data(), 1001) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemcpyDtoH(host.data(), memory + 1, 1000) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemcpyHtoD(memory, nullptr, 4) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemsetD32(memory + 2, 0, 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemsetD16(memory, 0, 501) == CUDA_ERROR_INVALID_VALUE);
    OK(cuMemcpyHtoD(memory, host.data(), 0));
    CHECK(cuMemFree(memory + 256) == CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFree(memory));
    CHECK(cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE);
    OK(cuMemFree(0));
}

TEST_CASE("fills and copies move exactly their box") {
    const Session session;
    const CUdeviceptr grid = upload(Ints(12, -1));
    OK(cuMemsetD2D32(grid + 4, 16, 7, 2, 2));
    OK(cuMemsetD16(grid + 32, 1, 2));
    OK(cuMemsetD8Async(grid + 44, 0, 4, nullptr));
    CHECK(download(grid, 12) == Ints{-1, 7, 7, -1, -1, 7, 7, -1, 0x10001, -1, -1, 0});

    const Ints source{1, 2, 3, 4, 5, 6};
    CUDA_MEMCPY2D copy{.srcXInBytes = 4,
                       .srcMemoryType = CU_MEMORYTYPE_HOST,
                       .srcHost = source.data(),
                       .srcPitch = 12,
                       .dstY = 1,
                       .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                       .dstDevice = grid,
                       .dstPitch = 16,
                       .WidthInBytes = 8,
                       .Height = 2};
    OK(cuMemcpy2D(&copy));
    OK(cuMemcpyDtoD(grid, grid + 32, 8));
    CHECK(download(grid, 12) == Ints{5, 6, 7, -1, 2, 3, 7, -1, 5, 6, -1, 0});
    copy.dstY = 2;
    CHECK(cuMemcpy2D(&copy) == CUDA_ERROR_INVALID_VALUE);
    copy.dstY = 0;
    copy.dstPitch = 4;
    CHECK(cuMemcpy2D(&copy) == CUDA_ERROR_INVALID_VALUE);

    Ints unified(2);
    OK(cuMemcpy(reinterpret_cast<CUdeviceptr>(unified.data()), grid + 16, 8));
    CHECK(unified == Ints{2, 3});
}

TEST_CASE("kernels and the host share pinned and managed memory, however many pieces there are") {
    const Session session;
    std::vector<int*> pieces(100);
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        if (i % 2 == 0)
            OK(cuMemAllocHost(reinterpret_cast<void**>(&pieces[i]), 8));
        else
            OK(cuMemAllocManaged(reinterpret_cast<CUdeviceptr*>(&pieces[i]), 8, CU_MEM_ATTACH_GLOBAL));
        pieces[i][1] = static_cast<int>(i);
    }
    for (int* piece : pieces)
        OK(session.launch("add", 2, nullptr, piece, 5));
    OK(cuCtxSynchronize());
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        CHECK(pieces[i][1] == static_cast<int>(i) + 5);
        OK(i % 2 == 0 ? cuMemFreeHost(pieces[i]) : cuMemFree(reinterpret_cast<CUdeviceptr>(pieces[i])));
    }
}

TEST_CASE("registered memory is reached by its device pointer") {
    const Session session;
    Ints values{1, 2, 3};
    CUdeviceptr address = 0;
    CHECK(cuMemHostGetDevicePointer(&address, values.data(), 0) == CUDA_ERROR_INVALID_VALUE);
    OK(cuMemHostRegister(values.data(), 12, CU_MEMHOSTREGISTER_DEVICEMAP));
    CHECK(cuMemHostRegister(values.data(), 4, 0) == CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    OK(cuMemHostGetDevicePointer(&address, &values[1], 0));
    OK(session.launch("add", 2, nullptr, address, 10));
    OK(cuCtxSynchronize());
    CHECK(values == Ints{1, 12, 13});
    OK(cuMemHostUnregister(values.data()));
    CHECK(cuMemHostUnregister(values.data()) == CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
}

TEST_CASE("a pointer says what it points to") {
    const Session session;
    void* pinned = nullptr;
    unsigned type = 0;
    CUcontext owner = nullptr;
    OK(cuMemAllocHost(&pinned, 16));
    const CUdeviceptr memory = upload({1, 2});
    OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory + 4));
    CHECK(type == CU_MEMORYTYPE_DEVICE);
    OK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, reinterpret_cast<CUdeviceptr>(pinned)));
    CHECK(type == CU_MEMORYTYPE_HOST);
    OK(cuPointerGetAttribute(static_cast<void*>(&owner), CU_POINTER_ATTRIBUTE_CONTEXT, memory));
    CHECK(owner == session.context);
    CHECK(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, reinterpret_cast<CUdeviceptr>(&type)) ==
          CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("memory that is allocated and freed in a stream's order serves the work between") {
    const Session session;
    const CUdeviceptr result = upload({0});
    for (unsigned round = 0; round < 5000; ++round) { // More than the engine keeps freed addresses apart for.
        CUdeviceptr memory = 0;
        OK(cuMemAllocAsync(&memory, 4, nullptr));
        OK(cuMemsetD32Async(memory, round, 1, nullptr));
        OK(cuMemcpyDtoDAsync(result, memory, 4, nullptr));
        OK(cuMemFreeAsync(memory, nullptr));
    }
    CHECK(download(result, 1) == Ints{4999});
}

TEST_CASE("a texture reads an array") {
    const Session session;
    Ints texels(8);
    std::iota(texels.begin(), texels.end(), 10);
    CUDA_RESOURCE_DESC resource{};
    const CUDA_ARRAY_DESCRIPTOR form{4, 2, CU_AD_FORMAT_SIGNED_INT32, 1};
    OK(cuArrayCreate(&resource.res.array.hArray, &form));
    const CUDA_MEMCPY2D copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                             .srcHost = texels.data(),
                             .srcPitch = 16,
                             .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                             .dstArray = resource.res.array.hArray,
                             .WidthInBytes = 16,
                             .Height = 2};
    OK(cuMemcpy2D(&copy));
    CUtexObject texture = 0;
    const CUDA_TEXTURE_DESC modes{.flags = CU_TRSF_READ_AS_INTEGER}; // Wrapping needs unit coordinates, so it clamps.
    OK(cuTexObjectCreate(&texture, &resource, &modes, nullptr));
    const CUdeviceptr out = upload(Ints(5));
    OK(session.launch("fetch", 5, nullptr, texture, out));
    CHECK(download(out, 5) == Ints{14, 15, 16, 17, 17});
}

TEST_CASE("advice about managed memory must name a device and be known") {
    const Session session;
    CUdeviceptr address = 0;
    OK(cuMemAllocManaged(&address, 64, CU_MEM_ATTACH_GLOBAL));
    const CUmemLocation absent{CU_MEM_LOCATION_TYPE_DEVICE, 99};
    const CUmemLocation first{CU_MEM_LOCATION_TYPE_DEVICE, 0};
    OK(cuMemAdvise_v2(address, 64, CU_MEM_ADVISE_SET_READ_MOSTLY, first));
    CHECK(cuMemAdvise_v2(address, 64, static_cast<CUmem_advise>(7), first) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuMemPrefetchAsync_v2(address, 64, absent, 0, nullptr) != CUDA_SUCCESS);
}

} // namespace kpad::test
