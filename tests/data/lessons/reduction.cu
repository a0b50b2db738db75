#define KERNEL __global__ void sum(const float* in, float* sums, int n)
#define LOAD int t = threadIdx.x, i = blockIdx.x * 256 + t; float v = i < n ? in[i] : 0.0f
#define SHARE __shared__ float part[256]; LOAD; part[t] = v; __syncthreads()
#define FINISH if (t == 0) sums[blockIdx.x] = part[0]
__device__ inline float warpSum(float v) {
    for (int s = 16; s > 0; s /= 2) v += __shfl_xor_sync(~0u, v, s);
    return v;
}

//// right: two rounds of shuffles in every warp
KERNEL {
    __shared__ float part[8];
    LOAD;
    v = warpSum(v);
    if (t % 32 == 0) part[t / 32] = v;
    __syncthreads();
    v = warpSum(t % 32 < 8 ? part[t % 32] : 0.0f);
    if (t == 0) sums[blockIdx.x] = v;
}

//// right: shuffles, and an atomic for each warp
KERNEL {
    __shared__ float part[1];
    LOAD;
    if (t == 0) part[0] = 0;
    __syncthreads();
    v = warpSum(v);
    if (t % 32 == 0) atomicAdd(part, v);
    __syncthreads();
    FINISH;
}

//// right: a tree that shuffles finish
KERNEL {
    SHARE;
    for (int s = 128; s >= 32; s /= 2) { if (t < s) part[t] += part[t + s]; __syncthreads(); }
    if (t < 32) v = warpSum(part[t]);
    if (t == 0) sums[blockIdx.x] = v;
}

//// right: neighbouring workers on interleaved values
KERNEL {
    SHARE;
    for (int s = 1; s < 256; s *= 2) { if (2 * s * t < 256) part[2 * s * t] += part[2 * s * t + s]; __syncthreads(); }
    FINISH;
}

//// right: cooperative groups
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
KERNEL {
    __shared__ float part[8];
    LOAD;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    v = cg::reduce(warp, v, cg::plus<float>());
    if (warp.thread_rank() == 0) part[t / 32] = v;
    __syncthreads();
    if (t == 0) for (int k = 1; k < 8; ++k) part[0] += part[k];
    FINISH;
}

//// wrong: every thread adds atomically => Atomics
KERNEL { SHARE; if (t != 0) atomicAdd(part, v); __syncthreads(); FINISH; }

//// wrong: sixteen threads add sixteen each => Idle lanes
KERNEL {
    SHARE;
    if (t < 16) for (int k = 1; k < 16; ++k) part[t] += part[t + 16 * k];
    __syncthreads();
    if (t == 0) for (int k = 1; k < 16; ++k) part[0] += part[k];
    FINISH;
}

//// wrong: no warp drops out => Loads of shared memory
KERNEL {
    SHARE;
    for (int s = 128; s > 0; s /= 2) { v += part[t ^ s]; __syncthreads(); part[t] = v; __syncthreads(); }
    FINISH;
}

//// wrong: shuffles fetch the values one by one => Additions by warps
KERNEL {
    __shared__ float part[8];
    LOAD;
    float total = 0;
    for (int k = 0; k < 32; ++k) total += __shfl_sync(~0u, v, k);
    if (t % 32 == 0) part[t / 32] = total;
    __syncthreads();
    v = warpSum(t < 8 ? part[t] : 0.0f);
    if (t == 0) sums[blockIdx.x] = v;
}

//// wrong: the values are taken to count up => sums
KERNEL { LOAD; int count = min(256, n - i); if (t == 0) sums[blockIdx.x] = count * (v + (count - 1) / 2.0f); }

//// wrong: no barrier between rounds => part[
KERNEL { SHARE; for (int s = 128; s > 0; s /= 2) if (t < s) part[t] += part[t + s]; FINISH; }

//// wrong: only block 0 works => busiest thread: 8
KERNEL {
    __shared__ float part[256];
    for (int t = threadIdx.x, b = 0; blockIdx.x == 0 && b < gridDim.x; ++b) {
        part[t] = b * 256 + t < n ? in[b * 256 + t] : 0.0f;
        __syncthreads();
        for (int s = 128; s > 0; s /= 2) { if (t < s) part[t] += part[t + s]; __syncthreads(); }
        if (t == 0) sums[b] = part[0];
    }
}
