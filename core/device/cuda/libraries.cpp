#include "core/device/cuda/libraries.h"

#include "core/base/error.h"
#include "core/compile/toolkit.h"
#include "core/platform/host.h"

#include <atomic>
#include <cmath>
#include <cstdlib>

// Their headers may be missing where this is built, so the little that is needed of them is declared here.
namespace kpad::cuda {
namespace {

std::optional<SharedLibrary> findLibrary(std::string_view name) {
    int version = 0;
    check(driver().cuDriverGetVersion(&version), "read the driver's version");
    std::vector<fs::path> folders;
    for (const Toolkit& toolkit : findToolkits())
        folders.insert(folders.end(),
                       {toolkit.library.parent_path(), toolkit.library.parent_path() / "../extras/CUPTI/lib64"});
    folders.emplace_back();
    for (int major = version / 1000; major >= 12; --major) {
        for (const fs::path& folder : folders) {
            try {
                return SharedLibrary(folder / fmt::format("lib{}.so.{}", name, major));
            } catch (const Error&) {
                continue;
            }
        }
    }
    return std::nullopt;
}

class Tracer {
public:
    Tracer() {
        const auto library = findLibrary("cupti");
        if (!library)
            return;
        int (*registerCallbacks)(decltype(&giveBuffer), decltype(&takeBuffer)) = nullptr;

        library->resolve(registerCallbacks, "cuptiActivityRegisterCallbacks");
        library->resolve(m_enable, "cuptiActivityEnable");
        library->resolve(m_disable, "cuptiActivityDisable");
        library->resolve(m_flush, "cuptiActivityFlushAll");
        library->resolve(m_nextRecord, "cuptiActivityGetNextRecord");
        m_works = registerCallbacks(giveBuffer, takeBuffer) == 0;
    }

    static Tracer& only() {
        static Tracer tracer;
        return tracer;
    }

    /// Each kind of record only ever overstates: one for a short kernel, and the other for one with many blocks.
    std::optional<double> trace(const std::function<void()>& work) {
        std::optional<double> least;
        for (const int kind : kKernelKinds) {
            if (!m_works || m_enable(kind) != 0)
                continue;
            m_nanoseconds = 0;
            work();
            if (m_flush(0) == 0 && m_nanoseconds != 0)
                least = std::min(least.value_or(HUGE_VAL), static_cast<double>(m_nanoseconds) / 1e6);
            m_disable(kind);
        }
        return least;
    }

private:
    static constexpr std::array kKernelKinds{3, 10}; ///< Serial and concurrent.

    /// How every version of a kernel's record begins.
    struct Record {
        std::int32_t kind;
        std::array<std::byte, 12> settings;
        std::uint64_t start;
        std::uint64_t end;
    };

    static void giveBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* mostRecords) {
        *size = 1 << 20;
        *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
        *mostRecords = 0;
    }

    static void takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                           std::size_t filled) {
        for (Record* record = nullptr; only().m_nextRecord(buffer, filled, &record) == 0;)
            if (contains(kKernelKinds, record->kind))
                only().m_nanoseconds += record->end - record->start;
        std::free(buffer);
    }

    int (*m_enable)(int) = nullptr;
    int (*m_disable)(int) = nullptr;
    int (*m_flush)(std::uint32_t) = nullptr;
    int (*m_nextRecord)(std::uint8_t*, std::size_t, Record**) = nullptr;
    std::atomic<std::uint64_t> m_nanoseconds = 0;
    bool m_works = false;
};

struct BlasApi {
    BlasApi() {
        const auto library = findLibrary("cublas");
        if (!library)
            throw unavailable("cuBLAS was not found. Install a CUDA toolkit that has it.");
        library->resolve(create, "cublasCreate_v2");
        library->resolve(destroy, "cublasDestroy_v2");
        library->resolve(setStream, "cublasSetStream_v2");
        library->resolve(gemm, "cublasGemmEx");
    }

    int (*create)(void**) = nullptr;
    int (*destroy)(void*) = nullptr;
    int (*setStream)(void*, CUstream) = nullptr;
    int (*gemm)(void*, int, int, int, int, int, const void*, CUdeviceptr, int, int, CUdeviceptr, int, int, const void*,
                CUdeviceptr, int, int, int, int) = nullptr;
};

const BlasApi& blas() {
    static const BlasApi api;
    return api;
}

/// As a cudaDataType.
int codeOf(ElementType type) {
    return type == ElementType::F64 ? 1 : type == ElementType::F16 ? 2 : type == ElementType::BF16 ? 14 : 0;
}

} // namespace

std::optional<double> traceKernels(const std::function<void()>& work) {
    return Tracer::only().trace(work);
}

Blas::Blas(CUstream stream) {
    if (blas().create(&m_handle) != 0 || blas().setStream(m_handle, stream) != 0)
        throw unavailable("cuBLAS did not start.");
}

Blas::~Blas() {
    blas().destroy(m_handle);
}

void Blas::multiply(const GemmCall& call) const {
    constexpr int kComputeFloat = 68;
    constexpr int kComputeDouble = 70;
    constexpr int kDefaultAlgorithm = -1;
    // cuBLAS works by columns. A result by rows is its transpose by columns, which is the transposes' product reversed.
    const GemmCall::Matrix& c = call.matrices[2];
    const GemmCall::Matrix& left = call.matrices[c.byColumns ? 0 : 1];
    const GemmCall::Matrix& right = call.matrices[c.byColumns ? 1 : 0];
    const bool isDouble = c.type == ElementType::F64;
    const std::array singles{static_cast<float>(call.alpha), static_cast<float>(call.beta)};
    const int status =
        blas().gemm(m_handle, left.byColumns != c.byColumns, right.byColumns != c.byColumns,
                    c.byColumns ? c.rows : c.columns, c.byColumns ? c.columns : c.rows, call.matrices[0].columns,
                    isDouble ? static_cast<const void*>(&call.alpha) : &singles[0], left.address, codeOf(left.type),
                    left.stride(), right.address, codeOf(right.type), right.stride(),
                    isDouble ? static_cast<const void*>(&call.beta) : &singles[1], c.address, codeOf(c.type),
                    c.stride(), isDouble ? kComputeDouble : kComputeFloat, kDefaultAlgorithm);
    if (status != 0)
        throw badInput("cuBLAS does not multiply matrices of these types and sizes (status {}).", status);
}

} // namespace kpad::cuda
