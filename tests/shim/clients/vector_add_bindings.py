"""Compiles a vector add with NVRTC and runs it, through NVIDIA's cuda-bindings."""

import numpy as np
from cuda.bindings import driver, nvrtc

SOURCE = b"""
extern "C" __global__ void add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}"""
N = 100_000


def ok(result):
    assert result[0] == 0, result[0]
    return result[-1]


program = ok(nvrtc.nvrtcCreateProgram(SOURCE, b"add.cu", 0, [], []))
ok(nvrtc.nvrtcCompileProgram(program, 0, []))
ptx = b" " * ok(nvrtc.nvrtcGetPTXSize(program))
ok(nvrtc.nvrtcGetPTX(program, ptx))

ok(driver.cuInit(0))
ok(driver.cuCtxSetCurrent(ok(driver.cuDevicePrimaryCtxRetain(ok(driver.cuDeviceGet(0))))))
kernel = ok(driver.cuModuleGetFunction(ok(driver.cuModuleLoadData(ptx)), b"add"))
stream = ok(driver.cuStreamCreate(0))

arrays = np.random.default_rng(1).random((3, N), dtype=np.float32)
pointers = [ok(driver.cuMemAlloc(array.nbytes)) for array in arrays]
for array, pointer in zip(arrays, pointers, strict=True):
    ok(driver.cuMemcpyHtoDAsync(pointer, array, array.nbytes, stream))
arguments = [np.array([int(pointer)], dtype=np.uint64) for pointer in pointers] + [np.array([N], dtype=np.int32)]
addresses = np.array([argument.ctypes.data for argument in arguments], dtype=np.uint64)
ok(driver.cuLaunchKernel(kernel, (N + 255) // 256, 1, 1, 256, 1, 1, 0, stream, addresses.ctypes.data, 0))
ok(driver.cuMemcpyDtoHAsync(arrays[2], pointers[2], arrays[2].nbytes, stream))
ok(driver.cuStreamSynchronize(stream))
assert np.array_equal(arrays[2], arrays[0] + arrays[1])
print("The sums are right.")
