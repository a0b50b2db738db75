#include "core/shim/driver.h"
#include "core/shim/launch.h"

using namespace kpad;
using namespace kpad::shim;

namespace {

void launch(CUfunction handle, LaunchShape shape, CUstream streamHandle, void** arguments, void** extra,
            std::span<const CUlaunchAttribute> attributes = {}) {
    const auto stream = state().stream(streamHandle);
    auto function = functionOf(handle, stream->context);
    require(function->module->context == stream->context, CUDA_ERROR_INVALID_HANDLE);
    for (const CUlaunchAttribute& attribute : attributes) {
        const auto& value = attribute.value;
        switch (attribute.id) {
        case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: shape.cooperative = value.cooperative != 0; break;
        case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
            if (Dim3{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z} != function->kernel->cluster)
                lack("choosing a cluster's size at run time; use __cluster_dims__");
            break;
        // These only tune how a GPU schedules and caches.
        case CU_LAUNCH_ATTRIBUTE_IGNORE:
        case CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW:
        case CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
        case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
        case CU_LAUNCH_ATTRIBUTE_PRIORITY:
        case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP:
        case CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN: break;
        default: lack(fmt::format("the launch attribute {}", static_cast<int>(attribute.id)));
        }
    }
    submitLaunch(prepareLaunch(std::move(function), shape, arguments, extra), *stream);
}

} // namespace

extern "C" {

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** arguments,
                        void** extra) {
    return serve([&](Driver& /*driver*/) {
        launch(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes}, stream, arguments, extra);
    });
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                   unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream,
                                   void** arguments) {
    return serve([&](Driver& /*driver*/) {
        launch(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, true}, stream, arguments,
               nullptr);
    });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
    return serve([&](Driver& /*driver*/) {
        require(config && (config->attrs || config->numAttrs == 0));
        launch(function,
               {{config->gridDimX, config->gridDimY, config->gridDimZ},
                {config->blockDimX, config->blockDimY, config->blockDimZ},
                config->sharedMemBytes},
               config->hStream, arguments, extra, {config->attrs, config->numAttrs});
    });
}

} // extern "C"
