#include "core/device/cuda/module.h"

#include "core/device/device.h"
#include "core/support/files.h"
#include "core/support/text.h"

#include <bit>

namespace kpad::cuda {
namespace {

/// The options that have the driver's compiler or linker write its errors down.
struct ErrorLog {
    std::array<char, 4096> text{};
    std::array<CUjit_option, 2> options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{text.data(), std::bit_cast<void*>(text.size() - 1)};

    void check(CUresult status, const DeviceCode& code, std::string_view verb) const {
        if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
            throw RunError(Status::Unavailable,
                           "The PTX is newer than the driver can compile. Compile for this GPU's own "
                           "architecture, or update the driver.");
        if (status != CUDA_SUCCESS && text[0] != '\0')
            throw RunError(Status::CompileError,
                           fmt::format("The driver could not {} the PTX:\n{}", verb, trim(text.data())));
        cuda::check(status, "load the code compiled from " + code.sourcePath);
    }
};

/// Null if the cubin is to be used and does not suit the GPU.
Owned<CUmodule> link(const DeviceCode& code, bool usesCubin) {
    if (!isFile(code.deviceRuntime))
        throw unavailable("Relocatable code needs the device runtime, and {} is missing.", code.deviceRuntime);
    ErrorLog log;
    CUlinkState raw = nullptr;
    check(driver().cuLinkCreate(log.options.size(), log.options.data(), log.values.data(), &raw), "start the linker");
    const Owned<CUlinkState> linker(raw);
    Bytes input = code.cubin;
    if (!usesCubin) {
        const auto text = std::as_bytes(std::span(code.ptx.c_str(), code.ptx.size() + 1));
        input.assign(text.begin(), text.end());
    }
    const CUresult added = driver().cuLinkAddData(raw, usesCubin ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_PTX, input.data(),
                                                  input.size(), code.sourcePath.c_str(), 0, nullptr, nullptr);
    if (added != CUDA_SUCCESS && usesCubin)
        return nullptr;
    log.check(added, code, "compile");
    log.check(driver().cuLinkAddFile(raw, CU_JIT_INPUT_LIBRARY, code.deviceRuntime.c_str(), 0, nullptr, nullptr), code,
              "link");
    void* image = nullptr;
    std::size_t size = 0;
    log.check(driver().cuLinkComplete(raw, &image, &size), code, "link");
    CUmodule module = nullptr;
    check(driver().cuModuleLoadDataEx(&module, image, 0, nullptr, nullptr), "load the linked code");
    return Owned<CUmodule>(module);
}

} // namespace

// The cubin is tried first: a driver refuses PTX from a newer toolkit, but runs its machine code.
Owned<CUmodule> loadModule(const DeviceCode& code) {
    if (!code.deviceRuntime.empty()) {
        Owned<CUmodule> linked = code.cubin.empty() ? nullptr : link(code, true);
        return linked ? std::move(linked) : link(code, false);
    }
    CUmodule module = nullptr;
    if (!code.cubin.empty() &&
        driver().cuModuleLoadDataEx(&module, code.cubin.data(), 0, nullptr, nullptr) == CUDA_SUCCESS)
        return Owned<CUmodule>(module);
    ErrorLog log;
    log.check(driver().cuModuleLoadDataEx(&module, code.ptx.c_str(), log.options.size(), log.options.data(),
                                          log.values.data()),
              code, "compile");
    return Owned<CUmodule>(module);
}

} // namespace kpad::cuda
