#include "core/device/cuda/driver.h"

#include "core/base/text.h"
#include "core/device/device.h"
#include "core/gpu/gpu_model.h"
#include "core/platform/host.h"

#include <cstdlib>

namespace kpad::cuda {
namespace {

std::string describeWith(const Driver& api, CUresult status) {
    const char* name = nullptr;
    const char* text = nullptr;
    if (api.cuGetErrorName(status, &name) != CUDA_SUCCESS || api.cuGetErrorString(status, &text) != CUDA_SUCCESS)
        return fmt::format("error {}", static_cast<int>(status));
    return fmt::format("{} ({})", text, name);
}

SharedLibrary openLibrary() try { return SharedLibrary("libcuda.so.1"); } catch (const Error&) {
    throw unavailable("No NVIDIA driver is installed: libcuda.so.1 was not found.");
}

/// Variables that people export to debug or tune other programs, and which would falsify a run or its time here.
void dropHarmfulVariables() {
    constexpr std::array kNames{
        "CUDA_LAUNCH_BLOCKING",              // The gate's launch would wait for the gate to open.
        "CUDA_SCALE_LAUNCH_QUEUES",          // So would launches that no longer fit in the queue.
        "CUDA_FORCE_PTX_JIT",                // Other machine code would run than is shown.
        "CUDA_FORCE_JIT",                    // Its older name.
        "CUDA_DISABLE_PTX_JIT",              // The gate is PTX.
        "CUDA_DISABLE_JIT",                  // Its older name.
        "CUDA_DEVICE_WAITS_ON_EXCEPTION",    // A fault would look like a loop that never ends.
        "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", // A fault would abort the process before it is reported.
        "NVIDIA_TF32_OVERRIDE",              // cuBLAS would compute in another precision than is asked for.
    };
    for (const char* name : kNames)
        ::unsetenv(name);
}

Driver loadDriver() {
    dropHarmfulVariables();
    const SharedLibrary library = openLibrary();
    Driver api;
#define KPAD_QUOTE(name) #name
#define KPAD_RESOLVE(function) library.resolve(api.function, KPAD_QUOTE(function));
    KPAD_DRIVER_FUNCTIONS(KPAD_RESOLVE)
    library.resolve(api.elapsedTime, "cuEventElapsedTime");
    if (const CUresult status = api.cuInit(0); status != CUDA_SUCCESS)
        throw unavailable("The NVIDIA driver did not start: {}.", describeWith(api, status));
    return api;
}

bool isKernelFault(CUresult status) {
    constexpr std::array kFaults{CUDA_ERROR_ILLEGAL_ADDRESS,      CUDA_ERROR_ASSERT,
                                 CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                 CUDA_ERROR_MISALIGNED_ADDRESS,   CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                 CUDA_ERROR_INVALID_PC,           CUDA_ERROR_LAUNCH_FAILED};
    return contains(kFaults, status);
}

} // namespace

const Driver& driver() {
    static const Driver api = loadDriver();
    return api;
}

std::string describe(CUresult status) {
    return describeWith(driver(), status);
}

void check(CUresult status, std::string_view action) {
    if (status == CUDA_ERROR_LAUNCH_TIMEOUT)
        throw Error(Status::Unavailable,
                    fmt::format("Could not {}: this GPU also drives a display, and its watchdog stops any launch "
                                "that takes more than a few seconds (CUDA_ERROR_LAUNCH_TIMEOUT).\nGive each launch "
                                "less work, or use a GPU with no display or the CPU engine. If the kernel should be "
                                "quick, look for a loop that never ends.",
                                action));
    if (status == CUDA_ERROR_INVALID_CLUSTER_SIZE)
        throw Error(Status::BadInput,
                    fmt::format("Could not {}: its cluster has no size, or more blocks than this GPU allows "
                                "(CUDA_ERROR_INVALID_CLUSTER_SIZE).\nGive __cluster_dims__ a size of at most {}.",
                                action, kPortableClusterBlocks));
    if (isKernelFault(status))
        throw engine::KernelError(
            {.kind = engine::Fault::Kind::GpuFault, .name = std::string(action), .detail = describe(status)});
    if (status != CUDA_SUCCESS)
        throw Error(status == CUDA_ERROR_OUT_OF_MEMORY ? Status::BadInput : Status::Unavailable,
                    fmt::format("Could not {}: {}.", action, describe(status)));
}

Owned<CUevent> makeEvent(unsigned flags) {
    CUevent event = nullptr;
    check(driver().cuEventCreate(&event, flags), "create an event");
    return Owned<CUevent>(event);
}

std::size_t freeMemoryBytes() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(driver().cuMemGetInfo(&free, &total), "read the GPU's free memory");
    return free;
}

DeviceMemory::DeviceMemory(std::size_t bytes, std::string_view purpose) {
    const CUresult status = driver().cuMemAlloc(&m_address, std::max<std::size_t>(bytes, 1));
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        throw Error(Status::BadInput,
                    fmt::format("Could not allocate {} on the GPU for {}: only {} is free.\nUse smaller buffers, or "
                                "end other programs that hold the GPU's memory; nvidia-smi lists them.",
                                formatBytes(bytes), purpose, formatBytes(freeMemoryBytes())));
    check(status, fmt::format("allocate {} on the GPU for {}", formatBytes(bytes), purpose));
}

Context::Context(int ordinal) {
    CUcontext context = nullptr;
    check(driver().cuDeviceGet(&m_device, ordinal), fmt::format("find GPU {}", ordinal));
    check(driver().cuDevicePrimaryCtxRetain(&context, m_device), fmt::format("open GPU {}", ordinal));
    check(driver().cuCtxSetCurrent(context), fmt::format("use GPU {}", ordinal));
}

int attributeOf(CUdevice device, CUdevice_attribute attribute) {
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, attribute, device), "read a GPU's attributes");
    return value;
}

} // namespace kpad::cuda
