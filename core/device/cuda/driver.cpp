#include "core/device/cuda/driver.h"

#include "core/device/device.h"
#include "core/support/host.h"
#include "core/support/text.h"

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

Driver loadDriver() {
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
    constexpr std::array kFaults{
        CUDA_ERROR_ILLEGAL_ADDRESS,       CUDA_ERROR_LAUNCH_TIMEOUT,      CUDA_ERROR_ASSERT,
        CUDA_ERROR_HARDWARE_STACK_ERROR,  CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
        CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC,          CUDA_ERROR_LAUNCH_FAILED};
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
    if (isKernelFault(status))
        throw RunError(Status::Fault,
                       fmt::format("Could not {}: {}.\nRun it on the CPU engine to see the line and the thread.",
                                   action, describe(status)));
    if (status != CUDA_SUCCESS)
        throw RunError(status == CUDA_ERROR_OUT_OF_MEMORY ? Status::BadInput : Status::Unavailable,
                       fmt::format("Could not {}: {}.", action, describe(status)));
}

Owned<CUevent> makeEvent(unsigned flags) {
    CUevent event = nullptr;
    check(driver().cuEventCreate(&event, flags), "create an event");
    return Owned<CUevent>(event);
}

DeviceMemory::DeviceMemory(std::size_t bytes, std::string_view purpose) {
    check(driver().cuMemAlloc(&m_address, std::max<std::size_t>(bytes, 1)),
          fmt::format("allocate {} on the GPU for {}", formatBytes(bytes), purpose));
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
