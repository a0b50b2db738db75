#define KERNEL __global__ void histogram(const int* values, int* bins, int n)
#define PLACE int t = threadIdx.x, i = blockIdx.x * 256 + t
#define CLEAR __shared__ int mine[16]; PLACE; if (t < 16) mine[t] = 0; __syncthreads()
#define FLUSH __syncthreads(); if (t < 16) atomicAdd(&bins[t], mine[t])

//// right: atomic_ref, whose addresses are generic
#include <cuda/atomic>
KERNEL {
    CLEAR;
    if (i < n) cuda::atomic_ref<int>(mine[values[i]]).fetch_add(1, cuda::memory_order_relaxed);
    __syncthreads();
    if (t < 16 && mine[t] != 0) cuda::atomic_ref<int>(bins[t]).fetch_add(mine[t], cuda::memory_order_relaxed);
}

//// right: votes, and a histogram for each warp
KERNEL {
    __shared__ int counts[8][16];
    PLACE;
    int value = i < n ? values[i] : -1, total = 0;
    for (int b = 0; b < 16; ++b) { int count = __popc(__ballot_sync(~0u, value == b)); if (t % 32 == b) counts[t / 32][b] = count; }
    __syncthreads();
    if (t >= 16) return;
    for (int warp = 0; warp < 8; ++warp) total += counts[warp][t];
    atomicAdd(&bins[t], total);
}

//// wrong: atomics straight on the bins => Atomics on global memory: 4096
KERNEL { PLACE; if (i < n) atomicAdd(&bins[values[i]], 1); }

//// wrong: every block counts the first values => bins
KERNEL { CLEAR; if (i < n) atomicAdd(&mine[values[t]], 1); FLUSH; }

//// wrong: the totals are added plainly => bins[
KERNEL { CLEAR; if (i < n) atomicAdd(&mine[values[i]], 1); __syncthreads(); if (t < 16) bins[t] += mine[t]; }

//// wrong: one thread counts for its block => Loads of global memory
KERNEL { CLEAR; if (t == 0) for (int k = i; k < min(n, i + 256); ++k) ++mine[values[k]]; FLUSH; }

//// wrong: only block 0 works => at least
KERNEL { CLEAR; if (blockIdx.x != 0) return; for (; i < n; i += 256) atomicAdd(&mine[values[i]], 1); FLUSH; }
