#include "tests/shim/session.h"

#include <chrono>

namespace kpad::test {

TEST_CASE("arguments come one by one or packed, and are copied at the launch") {
    const Session session;
    struct Mixed {
        char small;
        double wide;
    };
    struct {
        char first;
        Mixed second;
        CUdeviceptr out;
    } packed{1, {20, 300.0}, upload({0})};
    OK(session.launch("mixed", 1, nullptr, char{2}, packed.second, packed.out));
    CHECK(download(packed.out, 1) == Ints{322});

    std::size_t size = sizeof packed;
    std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                               CU_LAUNCH_PARAM_END};
    std::array<void*, 3> arguments{&packed.first, &packed.second, &packed.out};
    const auto launch = [&](void** oneByOne, void** together) {
        return cuLaunchKernel(session.kernel("mixed"), 1, 1, 1, 1, 1, 1, 0, nullptr, oneByOne, together);
    };
    {
        const Gate gate(nullptr);
        OK(launch(nullptr, extra.data()));
        packed.first = 9;
    }
    CHECK(download(packed.out, 1) == Ints{321});
    CHECK(launch(arguments.data(), extra.data()) == CUDA_ERROR_INVALID_VALUE);
    CHECK(launch(nullptr, nullptr) == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("a cluster of more than 8 blocks needs the opt-in, and none has more than 16") {
    const Session session;
    int major = 0;
    OK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    if (major != 9)
        return; // The largest cluster differs between GPUs.
    const auto launch = [](const std::string& directives, unsigned blocks, int optsIn) {
        const std::string ptx =
            ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k() " + directives + " { ret; }";
        CUmodule module = nullptr;
        CUfunction kernel = nullptr;
        OK(cuModuleLoadData(&module, ptx.c_str()));
        OK(cuModuleGetFunction(&kernel, module, "k"));
        OK(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, optsIn));
        return cuLaunchKernel(kernel, blocks, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr);
    };
    OK(launch(".explicitcluster .reqnctapercluster 8", 8, 0));
    CHECK(launch(".explicitcluster .reqnctapercluster 9", 9, 0) == CUDA_ERROR_INVALID_CLUSTER_SIZE);
    OK(launch(".explicitcluster .reqnctapercluster 16", 16, 1));
    CHECK(launch(".explicitcluster .reqnctapercluster 17", 17, 1) == CUDA_ERROR_INVALID_CLUSTER_SIZE);
    CHECK(launch(".explicitcluster", 4, 1) == CUDA_ERROR_INVALID_CLUSTER_SIZE);
    OK(cuCtxSynchronize());
}

TEST_CASE("a launch past a limit is refused, and leaves the context usable") {
    const Session session;
    const auto launch = [&](unsigned gridY, unsigned threads, unsigned depth) {
        return cuLaunchKernel(session.kernel("bounded"), 1, gridY, 1, threads, 1, depth, 0, nullptr, nullptr, nullptr);
    };
    CHECK(launch(0, 1, 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(launch(65536, 1, 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(launch(1, 1, 65) == CUDA_ERROR_INVALID_VALUE);
    CHECK(launch(1, 1025, 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(launch(1, 129, 1) == CUDA_ERROR_INVALID_VALUE);
    CHECK(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) == CUDA_ERROR_INVALID_HANDLE);
    OK(launch(2, 128, 1));
    OK(cuCtxSynchronize());
}

TEST_CASE("a cooperative launch meets at a grid barrier, if all its blocks fit") {
    const Session session;
    CUdeviceptr values = upload({1, 2, 3, 4});
    std::array<void*, 1> arguments{&values};
    OK(cuLaunchCooperativeKernel(session.kernel("rotate"), 4, 1, 1, 1, 1, 1, 0, nullptr, arguments.data()));
    CUlaunchAttribute cooperative{.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
    cooperative.value.cooperative = 1;
    const CUlaunchConfig config{4, 1, 1, 1, 1, 1, 0, nullptr, &cooperative, 1};
    OK(cuLaunchKernelEx(&config, session.kernel("rotate"), arguments.data(), nullptr));
    CHECK(download(values, 4) == Ints{3, 4, 1, 2});
    CHECK(cuLaunchCooperativeKernel(session.kernel("rotate"), 1 << 20, 1, 1, 1, 1, 1, 0, nullptr, arguments.data()) ==
          CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
}

TEST_CASE("a stream's work is asynchronous, and events order and time it") {
    const Session session;
    std::array<CUstream, 2> streams{};
    std::array<CUevent, 3> events{};
    for (CUstream& stream : streams)
        OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    auto& [start, end, untimed] = events;
    OK(cuEventCreate(&start, 0));
    OK(cuEventCreate(&end, 0));
    OK(cuEventCreate(&untimed, CU_EVENT_DISABLE_TIMING));
    int* pinned = nullptr;
    OK(cuMemAllocHost(reinterpret_cast<void**>(&pinned), 4));
    const CUdeviceptr value = upload({1});
    OK(session.launch("add", 1, streams[0], value, 0)); // A GPU loads a kernel at its first launch, which may wait.

    float milliseconds = 0;
    OK(cuEventQuery(start));
    CHECK(cuEventElapsedTime(&milliseconds, start, end) == CUDA_ERROR_INVALID_HANDLE);
    OK(cuEventRecord(start, streams[0]));
    OK(cuEventSynchronize(start));
    Gate gate(streams[0]);
    OK(session.launch("add", 1, streams[0], value, 1));
    OK(cuEventRecord(end, streams[0]));
    OK(cuStreamQuery(streams[1]));
    OK(cuStreamWaitEvent(streams[1], end, 0));
    OK(cuMemcpyDtoHAsync(pinned, value, 4, streams[1]));
    OK(cuEventRecord(untimed, streams[1]));
    CHECK(cuStreamQuery(streams[1]) == CUDA_ERROR_NOT_READY);
    CHECK(cuEventQuery(end) == CUDA_ERROR_NOT_READY);
    CHECK(cuEventElapsedTime(&milliseconds, start, end) == CUDA_ERROR_NOT_READY);
    std::this_thread::sleep_for(std::chrono::milliseconds(6));
    gate.open();

    OK(cuEventSynchronize(untimed));
    CHECK(*pinned == 2);
    OK(cuEventElapsedTime(&milliseconds, start, end));
    CHECK(milliseconds > 5);
    CHECK(cuEventElapsedTime(&milliseconds, start, untimed) == CUDA_ERROR_INVALID_HANDLE);
    CHECK(cuStreamCreate(streams.data(), 64) == CUDA_ERROR_INVALID_VALUE);
}

TEST_CASE("a graph runs its nodes in order, with the arguments that were last set") {
    const Session session;
    CUdeviceptr value = upload({0});
    int amount = 5;
    std::array<void*, 2> arguments{&value, &amount};
    const CUDA_MEMSET_NODE_PARAMS fill{value, 0, 100, 4, 1, 1};
    const CUDA_KERNEL_NODE_PARAMS launch{session.kernel("add"), 1, 1, 1, 1, 1, 1, 0, arguments.data()};
    CUgraph graph = nullptr;
    CUgraphNode first = nullptr;
    CUgraphNode second = nullptr;
    CUgraphExec instance = nullptr;
    OK(cuGraphCreate(&graph, 0));
    OK(cuGraphAddMemsetNode(&first, graph, nullptr, 0, &fill, session.context));
    OK(cuGraphAddKernelNode(&second, graph, &first, 1, &launch));
    OK(cuGraphInstantiate(&instance, graph, 0));
    amount = 7;
    OK(cuGraphLaunch(instance, nullptr));
    CHECK(download(value, 1) == Ints{105});
    OK(cuGraphExecKernelNodeSetParams(instance, second, &launch));
    OK(cuGraphLaunch(instance, nullptr));
    CHECK(download(value, 1) == Ints{107});
    OK(cuGraphExecDestroy(instance));
    OK(cuGraphDestroy(graph));
}

} // namespace kpad::test
