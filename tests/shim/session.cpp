#include "tests/shim/session.h"

#include "tests/support/sandbox.h"

namespace kpad::test {
namespace {

constexpr const char* kSource = R"(#include <cooperative_groups.h>
struct Mixed { char small; double wide; };
extern "C" {
__device__ int counter = 7;
__constant__ int table[4] = {1, 2, 3, 4};
__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void mixed(char first, Mixed second, int* out) { *out = first + second.small + int(second.wide); }
__global__ void lookUp(int* out) { out[threadIdx.x] = table[threadIdx.x] + counter; }
__global__ void __launch_bounds__(128) bounded() {}
__global__ void staged(int* out) {
    __shared__ int fixed[64];
    extern __shared__ int dynamic[];
    fixed[threadIdx.x] = dynamic[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = fixed[threadIdx.x ^ 1] + dynamic[threadIdx.x ^ 1];
}
__global__ void rotate(int* values) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    cooperative_groups::this_grid().sync();
    values[blockIdx.x] = next;
}
__global__ void fetch(cudaTextureObject_t texture, int* out) { out[threadIdx.x] = tex2D<int>(texture, threadIdx.x, 1); }
__global__ void insist(int value) { assert(value == 1); }
__global__ void trap() { __trap(); }
})";

} // namespace

bool isStandIn() {
    std::array<char, 64> name{};
    OK(cuDeviceGetName(name.data(), name.size(), 0));
    return std::string_view(name.data()).starts_with("Kernelpad");
}

const std::string& testPtx() {
    static const std::string ptx = [] {
        const Result result = Sandbox().compile(kSource, "[compile]\narch = 'compute_75'");
        INFO(result.message);
        REQUIRE(result.status == Status::Ok);
        return result.program()->code.ptx;
    }();
    return ptx;
}

CUcontext createContext(CUdevice device) {
    CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&context, nullptr, 0, device));
#else
    OK(cuCtxCreate(&context, 0, device));
#endif
    return context;
}

Session::Session() {
    OK(cuInit(0));
    context = createContext(0);
    OK(cuModuleLoadData(&module, testPtx().c_str()));
}

CUfunction Session::kernel(const char* name) const {
    CUfunction function = nullptr;
    OK(cuModuleGetFunction(&function, module, name));
    return function;
}

CUdeviceptr upload(const Ints& values) {
    CUdeviceptr address = 0;
    OK(cuMemAlloc(&address, values.size() * sizeof(int)));
    OK(cuMemcpyHtoD(address, values.data(), values.size() * sizeof(int)));
    OK(cuStreamSynchronize(nullptr));
    return address;
}

Ints download(CUdeviceptr address, std::size_t count) {
    Ints values(count);
    OK(cuMemcpyDtoH(values.data(), address, count * sizeof(int)));
    return values;
}

Gate::Gate(CUstream stream) : m_stream(stream) {
    const auto wait = [](void* isOpen) {
        while (!*static_cast<std::atomic<bool>*>(isOpen))
            std::this_thread::yield();
    };
    OK(cuLaunchHostFunc(stream, wait, &m_isOpen));
}

Gate::~Gate() {
    open();
    cuStreamSynchronize(m_stream);
}

} // namespace kpad::test
