#pragma once

#include "core/config/plan.h"
#include "core/device/cuda/driver.h"

#include <functional>

// NVIDIA's optional libraries, which are looked for beside NVRTC and then where the system looks.
namespace kpad::cuda {

/// The summed time of the kernels that `work` launches and waits for, from CUPTI; nothing if that cannot say.
std::optional<double> traceKernels(const std::function<void()>& work);

class Blas {
public:
    /// Throws if cuBLAS is not installed.
    explicit Blas(CUstream stream);
    Blas(const Blas&) = delete;
    Blas& operator=(const Blas&) = delete;
    ~Blas();

    void multiply(const GemmCall& call) const;

private:
    void* m_handle = nullptr;
};

} // namespace kpad::cuda
