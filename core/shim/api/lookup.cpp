// Starting the driver, and finding its functions and the words for its errors.
#include "core/base/text.h"
#include "core/shim/api/entry_points.h"
#include "core/shim/driver.h"

#include <dlfcn.h>

#undef cuGetProcAddress

using namespace kpad;
using namespace kpad::shim;

namespace {

using Words = std::pair<CUresult, const char*>;

constexpr Words kErrorNames[] = {
#include "error_names.inc"
};

// Programs compare these with what NVIDIA's driver says.
constexpr Words kErrorTexts[] = {
    {CUDA_SUCCESS, "no error"},
    {CUDA_ERROR_INVALID_VALUE, "invalid argument"},
    {CUDA_ERROR_NOT_INITIALIZED, "initialization error"},
    {CUDA_ERROR_NO_DEVICE, "no CUDA-capable device is detected"},
    {CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"},
    {CUDA_ERROR_INVALID_IMAGE, "device kernel image is invalid"},
    {CUDA_ERROR_INVALID_CONTEXT, "invalid device context"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"},
    {CUDA_ERROR_INVALID_PTX, "a PTX JIT compilation failed"},
    {CUDA_ERROR_INVALID_HANDLE, "invalid resource handle"},
    {CUDA_ERROR_NOT_FOUND, "named symbol not found"},
    {CUDA_ERROR_NOT_READY, "device not ready"},
    {CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"},
    {CUDA_ERROR_ASSERT, "device-side assert triggered"},
    {CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "too many blocks in cooperative launch"},
    {CUDA_ERROR_NOT_PERMITTED, "operation not permitted"},
    {CUDA_ERROR_NOT_SUPPORTED, "operation not supported"},
    {CUDA_ERROR_UNKNOWN, "unknown error"},
};

/// Any other error's text is its name in plain letters.
const std::map<CUresult, std::string>& errorTexts() {
    static const auto* const texts = [] {
        auto* made = new std::map<CUresult, std::string>(std::begin(kErrorTexts), std::end(kErrorTexts));
        for (const auto& [code, name] : kErrorNames) {
            std::string text = lowerCase(std::string_view(name).substr(std::string_view("CUDA_ERROR_").size()));
            std::ranges::replace(text, '_', ' ');
            made->try_emplace(code, text);
        }
        return made;
    }();
    return *texts;
}

CUresult answer(const char** into, const char* text) {
    setIfWanted(into, text);
    return into && text ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

int kpad::shim::refuseEntryPoint(std::string_view symbol) noexcept {
    constexpr int kFirstWith64BitPointers = 3020;
    const auto hasWideForm = [&](const EntryPoint& entry) {
        return entry.name == symbol && entry.version == kFirstWith64BitPointers;
    };
    if (std::ranges::any_of(entryPoints(), hasWideForm))
        sayOnce(fmt::format("The stand-in driver does not support {0}, which takes 32-bit addresses. Call {0}_v2.",
                            symbol));
    else
        sayOnce(fmt::format("The stand-in driver does not support {}.", symbol));
    return CUDA_ERROR_NOT_SUPPORTED;
}

extern "C" {

CUresult cuInit(unsigned flags) {
    return flags == 0 ? initialize() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
    setIfWanted(version, CUDA_VERSION);
    return version ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
    const Words* found = std::ranges::find(kErrorNames, error, &Words::first);
    return answer(name, found == std::end(kErrorNames) ? nullptr : found->second);
}

CUresult cuGetErrorString(CUresult error, const char** text) {
    return answer(text, errorTexts().contains(error) ? errorTexts().at(error).c_str() : nullptr);
}

CUresult cuGetProcAddress_v2(const char* name, void** address, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* status) {
    if (!name || !address || version > CUDA_VERSION || flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM)
        return CUDA_ERROR_INVALID_VALUE;
    *address = nullptr;
    auto found = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    for (const EntryPoint& entry : entryPoints()) {
        if (entry.name != name)
            continue;
        if (entry.version <= version)
            *address = reinterpret_cast<void*>(entry.address);
        found = *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
    }
    setIfWanted(status, found);
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* name, void** address, int version, cuuint64_t flags) {
    const CUresult result = cuGetProcAddress_v2(name, address, version, flags, nullptr);
    return result == CUDA_SUCCESS && !*address ? CUDA_ERROR_NOT_FOUND : result;
}

// NVIDIA's own libraries ask here for interfaces that are not documented. Its compilers do well without them.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
    setIfWanted(table, nullptr);
    Dl_info caller{};
    const std::string file =
        dladdr(__builtin_return_address(0), &caller) != 0 ? fs::path(caller.dli_fname).filename() : "";
    if (!file.starts_with("libnvrtc") && !file.starts_with("libnvJitLink"))
        sayOnce("The stand-in driver serves only the Driver API, and not the CUDA Runtime or the libraries that are "
                "built on it.");
    return CUDA_ERROR_NOT_SUPPORTED;
}

// With no profiler attached, these do nothing on a GPU either.
CUresult cuProfilerStart() {
    return serve([](Driver& driver) { driver.current(); });
}

CUresult cuProfilerStop() {
    return cuProfilerStart();
}

} // extern "C"
