#include "core/device/cuda/module.h"

#include "core/base/text.h"
#include "core/device/device.h"
#include "core/platform/files.h"
#include "core/ptx/lexer.h"

#include <bit>

namespace kpad::cuda {
namespace {

/// The options of the driver's compiler and linker, and the log that they write their errors to.
struct Jit {
    /// Zero leaves the registers of a thread to the compiler.
    explicit Jit(std::size_t maxRegisters) : count(maxRegisters == 0 ? 2 : 3) {
        values = {text.data(), std::bit_cast<void*>(text.size() - 1), std::bit_cast<void*>(maxRegisters)};
    }

    std::array<char, 4096> text{};
    unsigned count;
    std::array<CUjit_option, 3> options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                                        CU_JIT_MAX_REGISTERS};
    std::array<void*, 3> values{};

    void check(CUresult status, const DeviceCode& code, std::string_view verb) const {
        if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
            throw Error(Status::Unavailable, "The PTX is newer than the driver can compile. Compile for this GPU's own "
                                             "architecture, or update the driver.");
        if (status != CUDA_SUCCESS && text[0] != '\0')
            throw Error(Status::CompileError,
                        fmt::format("The driver could not {} the PTX:\n{}", verb, trim(text.data())));
        cuda::check(status, "load the code compiled from " + code.sourcePath);
    }
};

/// Null if the cubin is to be used and does not suit the GPU.
Owned<CUmodule> link(const DeviceCode& code, bool usesCubin, std::size_t maxRegisters = 0) {
    if (!isFile(code.deviceRuntime))
        throw unavailable("Relocatable code needs the device runtime, and {} is missing.", code.deviceRuntime);
    Jit jit(maxRegisters);
    CUlinkState raw = nullptr;
    check(driver().cuLinkCreate(jit.count, jit.options.data(), jit.values.data(), &raw), "start the linker");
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
    jit.check(added, code, "compile");
    jit.check(driver().cuLinkAddFile(raw, CU_JIT_INPUT_LIBRARY, code.deviceRuntime.c_str(), 0, nullptr, nullptr), code,
              "link");
    void* image = nullptr;
    std::size_t size = 0;
    jit.check(driver().cuLinkComplete(raw, &image, &size), code, "link");
    CUmodule module = nullptr;
    check(driver().cuModuleLoadDataEx(&module, image, 0, nullptr, nullptr), "load the linked code");
    return Owned<CUmodule>(module);
}

/// Null if there is none that suits the GPU.
Owned<CUmodule> loadCubin(const DeviceCode& code) {
    if (code.cubin.empty())
        return nullptr;
    if (!code.deviceRuntime.empty())
        return link(code, true);
    CUmodule module = nullptr;
    const CUresult status = driver().cuModuleLoadDataEx(&module, code.cubin.data(), 0, nullptr, nullptr);
    return Owned<CUmodule>(status == CUDA_SUCCESS ? module : nullptr);
}

Owned<CUmodule> compilePtx(const DeviceCode& code, std::size_t maxRegisters) {
    if (!code.deviceRuntime.empty())
        return link(code, false, maxRegisters);
    CUmodule module = nullptr;
    Jit jit(maxRegisters);
    jit.check(driver().cuModuleLoadDataEx(&module, code.ptx.c_str(), jit.count, jit.options.data(), jit.values.data()),
              code, "compile");
    return Owned<CUmodule>(module);
}

/// The most that one of the kernels uses in the cubin; zero if that is not known.
std::size_t registersOf(const DeviceCode& code, const std::set<std::string>& kernels) {
    const Owned<CUmodule> module = loadCubin(code);
    int most = 0;
    for (const std::string& symbol : kernels) {
        CUfunction function = nullptr;
        int registers = 0;
        if (module && driver().cuModuleGetFunction(&function, module.get(), symbol.c_str()) == CUDA_SUCCESS)
            driver().cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function);
        most = std::max(most, registers);
    }
    return static_cast<std::size_t>(most);
}

/// Makes ".version 8.7" into ".version 8.6". False at a version that ends in 0.
bool lowerVersion(std::string& text) {
    ptx::TokenStream tokens(text);
    if (!tokens.accept(".version") || !tokens.at(ptx::Token::Kind::Number) || tokens.peek().text.ends_with('0'))
        return false;
    --text[static_cast<std::size_t>(&tokens.peek().text.back() - text.data())];
    return true;
}

} // namespace

// The cubin is tried first: a driver refuses PTX from a newer toolkit, but runs its machine code.
Owned<CUmodule> loadModule(const DeviceCode& code) {
    Owned<CUmodule> module = loadCubin(code);
    return module ? std::move(module) : compilePtx(code, 0);
}

Owned<CUmodule> loadModuleFromPtx(DeviceCode code, const std::set<std::string>& kernels) {
    // The PTX does not record --maxrregcount, without which a large block might not launch.
    const std::size_t registers = registersOf(code, kernels);
    for (;;) {
        try {
            return compilePtx(code, registers);
        } catch (const Error& error) {
            // A toolkit marks PTX with its own version, though it seldom uses what is new in that.
            if (error.status() != Status::Unavailable || !lowerVersion(code.ptx))
                return nullptr;
        }
    }
}

} // namespace kpad::cuda
