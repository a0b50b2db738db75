"""Compiles a vector add with NVRTC and runs it, through ctypes alone. The argument, or NVRTC, names its library."""

import ctypes as c
import os
import sys

SOURCE = b"""
extern "C" __global__ void add(const float* a, const float* b, float* sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}"""
N = 1000


def ok(code):
    assert code == 0, f"error {code}"


nvrtc = c.CDLL(os.environ.get("NVRTC") or sys.argv[1])
program, size = c.c_void_p(), c.c_size_t()
ok(nvrtc.nvrtcCreateProgram(c.byref(program), SOURCE, b"add.cu", 0, None, None))
ok(nvrtc.nvrtcCompileProgram(program, 0, None))
ok(nvrtc.nvrtcGetPTXSize(program, c.byref(size)))
ptx = c.create_string_buffer(size.value)
ok(nvrtc.nvrtcGetPTX(program, ptx))

cuda = c.CDLL("libcuda.so.1")
context, module, kernel = c.c_void_p(), c.c_void_p(), c.c_void_p()
ok(cuda.cuInit(0))
ok(cuda.cuCtxCreate_v2(c.byref(context), 0, 0))
ok(cuda.cuModuleLoadData(c.byref(module), ptx))
ok(cuda.cuModuleGetFunction(c.byref(kernel), module, b"add"))

Floats = c.c_float * N
arrays = [Floats(*range(N)), Floats(*range(0, 2 * N, 2)), Floats()]
byte_count = c.c_size_t(c.sizeof(Floats))
arguments = [c.c_uint64(), c.c_uint64(), c.c_uint64(), c.c_int(N)]
for array, pointer in zip(arrays, arguments, strict=False):
    ok(cuda.cuMemAlloc_v2(c.byref(pointer), byte_count))
    ok(cuda.cuMemcpyHtoD_v2(pointer, array, byte_count))
addresses = (c.c_void_p * 4)(*map(c.addressof, arguments))
ok(cuda.cuLaunchKernel(kernel, (N + 255) // 256, 1, 1, 256, 1, 1, 0, None, addresses, None))
ok(cuda.cuMemcpyDtoH_v2(arrays[2], arguments[2], byte_count))
assert list(arrays[2]) == list(range(0, 3 * N, 3))
print("The sums are right.")
