// Graphs that are built node by node. A node can depend only on earlier ones, so they run in the order of their making.
#include "core/shim/driver.h"
#include "core/shim/launch.h"
#include "core/shim/transfer.h"

#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams

using namespace kpad;
using namespace kpad::shim;

namespace {

using Node = std::function<void(Stream&)>;
using Graph = std::map<CUgraphNode, Node>; // Handles only grow, so this keeps their order.

struct Graphs {
    Handles<CUgraph, Graph, CUDA_ERROR_INVALID_VALUE> drafts;
    Handles<CUgraphExec, Graph, CUDA_ERROR_INVALID_VALUE> instances;
};

Graphs& graphs() {
    static auto* const all = new Graphs; // A program may still call while it exits.
    return *all;
}

template <class Parameters>
Node kernelNode(const Parameters* node) {
    CUfunction function = given(node).func;
    std::shared_ptr<Context> context = state().current();
    if constexpr (requires { node->kern; }) {
        context = !function && node->ctx ? state().named(node->ctx) : context;
        function = function ? function : reinterpret_cast<CUfunction>(node->kern);
    }
    const LaunchShape shape{{node->gridDimX, node->gridDimY, node->gridDimZ},
                            {node->blockDimX, node->blockDimY, node->blockDimZ},
                            node->sharedMemBytes};
    return [launch =
                prepareLaunch(functionOf(function, context), shape, node->kernelParams, node->extra)](Stream& stream) {
        state().modules.at(launch.module().handle);
        submitLaunch(launch, stream);
    };
}

Node copyNode(const CUDA_MEMCPY3D* copy) {
    return [box = given(copy)](Stream& stream) { submitCopy(box, stream, Completion::InOrder); };
}

CUresult add(CUgraphNode* handle, CUgraph graphHandle, const CUgraphNode* dependencies, std::size_t count,
             const std::function<Node()>& make) {
    return serve([&](Driver& /*driver*/) {
        const auto graph = graphs().drafts.at(graphHandle);
        require(handle && (dependencies || count == 0));
        require(
            std::all_of(dependencies, dependencies + count, [&](CUgraphNode each) { return graph->contains(each); }));
        Node node = make();
        *handle = graph->emplace(reinterpret_cast<CUgraphNode>(nextHandle()), std::move(node)).first->first;
    });
}

CUresult replace(CUgraphExec instance, CUgraphNode handle, const std::function<Node()>& make) {
    return serve([&](Driver& /*driver*/) {
        const auto graph = graphs().instances.at(instance);
        require(graph->contains(handle));
        (*graph)[handle] = make();
    });
}

} // namespace

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
    return serve([&](Driver& /*driver*/) {
        require(graph && flags == 0);
        *graph = graphs().drafts.add(Graph());
    });
}

CUresult cuGraphDestroy(CUgraph graph) {
    return serve([&](Driver& /*driver*/) { graphs().drafts.take(graph); });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS_v1* launch) {
    return add(node, graph, after, count, [&] { return kernelNode(launch); });
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                 const CUDA_KERNEL_NODE_PARAMS* launch) {
    return add(node, graph, after, count, [&] { return kernelNode(launch); });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
    return add(node, graph, after, count, [&] { return copyNode(copy); });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* set, CUcontext /*context*/) {
    return add(node, graph, after, count, [&]() -> Node {
        require(contains(std::array{1U, 2U, 4U}, given(set).elementSize));
        const Fill fill{set->dst, set->value, set->elementSize, set->width, set->height, set->pitch};
        fill.start();
        return [fill](Stream& stream) { submitFill(fill, stream); };
    });
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                            const CUDA_HOST_NODE_PARAMS* call) {
    return add(node, graph, after, count, [&]() -> Node {
        require(given(call).fn != nullptr);
        return [host = *call](Stream& stream) {
            state().submit(stream, [host] { callBack([&] { host.fn(host.userData); }); }, WorkQueue::Pace::Open);
        };
    });
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
    return add(node, graph, after, count, []() -> Node { return [](Stream& /*stream*/) {}; });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* instance, CUgraph graph, unsigned long long flags) {
    return serve([&](Driver& /*driver*/) {
        require(instance != nullptr);
        if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
            lack("launching graphs from kernels");
        *instance = graphs().instances.add(*graphs().drafts.at(graph));
    });
}

CUresult cuGraphInstantiate_v2(CUgraphExec* instance, CUgraph graph, CUgraphNode* /*culprit*/, char* /*log*/,
                               size_t /*logBytes*/) {
    return cuGraphInstantiateWithFlags(instance, graph, 0);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS_v1* launch) {
    return replace(instance, node, [&] { return kernelNode(launch); });
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS* launch) {
    return replace(instance, node, [&] { return kernelNode(launch); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec instance, CUgraphNode node, const CUDA_MEMCPY3D* copy,
                                        CUcontext /*context*/) {
    return replace(instance, node, [&] { return copyNode(copy); });
}

CUresult cuGraphUpload(CUgraphExec instance, CUstream stream) {
    return serve([&](Driver& driver) {
        driver.stream(stream);
        graphs().instances.at(instance);
    });
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream handle) {
    return serve([&](Driver& driver) {
        const auto stream = driver.stream(handle);
        // A node may wait, and another thread may change the graph meanwhile.
        for (const auto& [node, submit] : Graph(*graphs().instances.at(instance)))
            submit(*stream);
    });
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
    return serve([&](Driver& /*driver*/) { graphs().instances.take(instance); });
}

} // extern "C"
