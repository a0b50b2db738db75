// A plain Driver API program. It launches each kernel that is named after its PTX file, on one block of 64 threads,
// with the arguments (float* out, const float* in + 4, struct { int* counts; float factor; int n; }), and prints
// out[1].
#include <cuda.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <numeric>

namespace {

void check(CUresult result) {
    const char* name = nullptr;
    if (result == CUDA_SUCCESS || cuGetErrorName(result, &name) != CUDA_SUCCESS)
        return;
    std::puts(name);
    std::exit(7);
}

} // namespace

int main(int argc, char** argv) {
    CUcontext context = nullptr;
    CUmodule module = nullptr;
    check(cuInit(0));
    check(cuDevicePrimaryCtxRetain(&context, 0));
    check(cuCtxSetCurrent(context));
    check(cuModuleLoad(&module, argv[1]));

    std::array<float, 68> values{};
    std::iota(values.begin(), values.end(), 0.0F);
    CUdeviceptr out = 0;
    CUdeviceptr in = 0;
    struct {
        CUdeviceptr counts = 0;
        float factor = 0.1F;
        int n = 64;
    } options;
    check(cuMemAlloc(&out, 64 * sizeof(float)));
    check(cuMemAlloc(&in, sizeof values));
    check(cuMemAlloc(&options.counts, 2 * sizeof(int)));
    check(cuMemsetD32(options.counts, 5, 2));
    check(cuMemcpyHtoD(in, values.data(), sizeof values));
    in += 4 * sizeof(float);

    std::array<void*, 3> arguments{&out, &in, &options};
    for (int i = 2; i < argc; ++i) {
        CUfunction kernel = nullptr;
        check(cuModuleGetFunction(&kernel, module, argv[i]));
        check(cuLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, nullptr, arguments.data(), nullptr));
    }
    check(cuMemcpyDtoH(values.data(), out, 64 * sizeof(float)));
    std::printf("%g\n", values[1]);
}
