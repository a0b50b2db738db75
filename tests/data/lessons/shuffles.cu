#define KERNEL __global__ void sum(const float* in, float* sums, int n)
#define LOAD int i = blockIdx.x * 128 + threadIdx.x; float v = i < n ? in[i] : 0.0f
#define STORE if (i % 32 == 0 && i < n) sums[i / 32] = v

//// right: a butterfly
KERNEL { LOAD; for (int s = 1; s < 32; s *= 2) v += __shfl_xor_sync(~0u, v, s); STORE; }

//// right: cooperative groups
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
KERNEL { LOAD; v = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), v, cg::plus<float>()); STORE; }

//// right: vector loads, and eight lanes to a sum
KERNEL {
    int i = 4 * (blockIdx.x * 128 + threadIdx.x);
    if (i / 128 * 128 >= n) return;
    float v = 0;
    if (i + 3 < n) { float4 u = *(const float4*)(in + i); v = u.x + u.y + u.z + u.w; }
    else for (int k = i; k < n; ++k) v += in[k];
    for (int s = 4; s > 0; s /= 2) v += __shfl_down_sync(~0u, v, s);
    STORE;
}

//// wrong: shuffles fetch the values one by one => Shuffles: 992
KERNEL { LOAD; float own = v; for (int k = 1; k < 32; ++k) v += __shfl_sync(~0u, own, k); STORE; }

//// wrong: one shuffle, and two lanes' loops => Sectors loaded
KERNEL {
    LOAD;
    if (i % 16 == 0) for (int k = i + 1; k < min(n, i + 16); ++k) v += in[k];
    v += __shfl_down_sync(~0u, v, 16);
    STORE;
}

//// wrong: atomics finish the tree => Atomics
KERNEL { LOAD; v += __shfl_down_sync(~0u, v, 16); if (i % 32 < 16 && i < n) atomicAdd(&sums[i / 32], v); }

//// wrong: the values pass through an int => sums
KERNEL { LOAD; for (int s = 16; s > 0; s /= 2) v += __shfl_down_sync(~0u, (int)v, s); STORE; }

//// wrong: a warp past the end stores too => n = 992
KERNEL { LOAD; for (int s = 1; s < 32; s *= 2) v += __shfl_xor_sync(~0u, v, s); if (i % 32 == 0 && i <= n) sums[i / 32] = v; }
