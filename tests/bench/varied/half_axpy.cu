// y = a * x + y in half precision.
#include <cuda_fp16.h>

__global__ void half_axpy(const __half* x, __half* y, float a)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = __hfma(__float2half(a), x[i], y[i]);
}
