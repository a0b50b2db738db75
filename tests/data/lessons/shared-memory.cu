#define KERNEL __global__ void window(const float* in, float* out, int n)
#define TILE __shared__ __align__(16) float tile[132]; int t = threadIdx.x, start = blockIdx.x * 128, count = min(132, n + 4 - start)
#define SUM if (start + t < n) out[start + t] = tile[t] + tile[t + 1] + tile[t + 2] + tile[t + 3] + tile[t + 4]

//// right: vector loads
KERNEL {
    TILE;
    if (4 * t + 3 < count) ((float4*)tile)[t] = ((const float4*)(in + start))[t];
    else for (int k = 4 * t; k < count; ++k) tile[k] = in[start + k];
    __syncthreads();
    SUM;
}

//// right: an asynchronous copy
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
KERNEL {
    TILE;
    auto block = cooperative_groups::this_thread_block();
    cooperative_groups::memcpy_async(block, tile, in + start, sizeof(float) * count);
    cooperative_groups::wait(block);
    SUM;
}

//// wrong: only the warp waits => tile[
KERNEL { TILE; for (int k = t; k < count; k += 128) tile[k] = in[start + k]; __syncwarp(); SUM; }

//// wrong: one thread copies the tile => by warps
KERNEL { TILE; if (t == 0) for (int k = 0; k < count; ++k) tile[k] = in[start + k]; __syncthreads(); SUM; }

//// wrong: one thread sums the tile => busiest thread: 128
KERNEL {
    TILE;
    for (int k = t; k < count; k += 128) tile[k] = in[start + k];
    __syncthreads();
    if (t == 0) for (; t < 128; ++t) SUM;
}

//// wrong: vector loads and no sharing => Values loaded from global memory: 2048
KERNEL {
    int i = 4 * (blockIdx.x * 128 + threadIdx.x);
    if (i + 3 < n) {
        float4 a = *(const float4*)(in + i), b = *(const float4*)(in + i + 4);
        float s = a.w + b.x;
        *(float4*)(out + i) = make_float4(s + a.x + a.y + a.z, s + a.y + a.z + b.y, s + a.z + b.y + b.z, s + b.y + b.z + b.w);
    } else {
        for (; i < n; ++i) out[i] = in[i] + in[i + 1] + in[i + 2] + in[i + 3] + in[i + 4];
    }
}
