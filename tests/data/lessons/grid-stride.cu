#define KERNEL __global__ void saxpy(float a, const float* x, float* y, int n)
#define INDICES int first = blockIdx.x * blockDim.x + threadIdx.x, stride = gridDim.x * blockDim.x

//// right: cooperative groups, counting down
#include <cooperative_groups.h>
KERNEL {
    auto grid = cooperative_groups::this_grid();
    for (long start = (n - 1) / grid.size() * grid.size(); start >= 0; start -= grid.size())
        if (long i = start + grid.thread_rank(); i < n) y[i] = fmaf(a, x[i], y[i]);
}

//// right: vector loads with a tail
KERNEL {
    INDICES;
    for (int i = first; i < n / 4; i += stride) {
        float4 u = ((const float4*)x)[i], v = ((float4*)y)[i];
        ((float4*)y)[i] = make_float4(v.x + a * u.x, v.y + a * u.y, v.z + a * u.z, v.w + a * u.w);
    }
    for (int i = n / 4 * 4 + first; i < n; i += stride) y[i] += a * x[i];
}

//// right: a block takes four stretches at a time
KERNEL {
    for (int start = blockIdx.x * blockDim.x * 4; start < n; start += gridDim.x * blockDim.x * 4)
        for (int k = 0; k < 4; ++k)
            if (int i = start + k * blockDim.x + threadIdx.x; i < n) y[i] += a * x[i];
}

//// wrong: a fixed number of rounds => n = 140001
KERNEL { INDICES; for (int k = 0, i = first; k < 10000; ++k, i += stride) if (i < n) y[i] += a * x[i]; }

//// wrong: a fixed stride => blocks = 1
KERNEL { INDICES; for (int i = first; i < n; i += 256) y[i] += a * x[i]; }

//// wrong: a fixed factor => a = -2.5
KERNEL { INDICES; for (int i = first; i < n; i += stride) y[i] += 3 * x[i]; }

//// wrong: only block 0 works => busiest thread: 64
KERNEL { if (blockIdx.x == 0) for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] += a * x[i]; }

//// wrong: a chunk for each thread => stored
KERNEL {
    INDICES;
    int each = (n + stride - 1) / stride;
    for (int i = first * each; i < min(n, (first + 1) * each); ++i) y[i] += a * x[i];
}

//// wrong: the value passes through an int => y
KERNEL { INDICES; for (int i = first; i < n; i += stride) y[i] += a * (int)x[i]; }
