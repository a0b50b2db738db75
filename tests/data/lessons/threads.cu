#define KERNEL __global__ void number(int* out)

//// right: cooperative groups
#include <cooperative_groups.h>
KERNEL { int i = cooperative_groups::this_grid().thread_rank(); out[i] = i; }

//// right: blocks take turns
KERNEL { int i = threadIdx.x * gridDim.x + blockIdx.x; out[i] = i; }

//// wrong: one thread does all => busiest thread: 32
KERNEL {
    if (blockIdx.x + threadIdx.x == 0)
        for (int i = 0; i < gridDim.x * blockDim.x; ++i) out[i] = i;
}

//// wrong: only block 0 works => busiest thread: 4
KERNEL {
    if (blockIdx.x == 0)
        for (int i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x) out[i] = i;
}

//// wrong: every thread does its whole block => Elements written: 256
KERNEL { for (int i = blockIdx.x * blockDim.x; i < (blockIdx.x + 1) * blockDim.x; ++i) out[i] = i; }

//// wrong: tickets from a counter => drawn from a counter
__device__ int next;
KERNEL { int i = atomicAdd(&next, 1); out[i] = i; }

//// wrong: a short index => blocks = 1100
KERNEL { unsigned short i = blockIdx.x * blockDim.x + threadIdx.x; out[i] = i; }
