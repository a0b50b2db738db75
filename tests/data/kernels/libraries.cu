// 2 128 -lineinfo -G
// CUB's block and warp primitives, and cuRAND's generators.
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/warp/warp_scan.cuh>
#include <curand_kernel.h>

struct Less {
    __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};

extern "C" __global__ void k(const unsigned* in, unsigned* out) {
    const unsigned i = blockIdx.x * 128 + threadIdx.x;
    out += 8 * i;
    unsigned keys[2] = {in[2 * i], in[2 * i + 1]}, digits[2] = {keys[0] % 128, keys[1] % 128};
    __shared__ unsigned bins[128];
    __shared__ cub::WarpScan<unsigned, 16>::TempStorage scans[8];
    const unsigned total = cub::BlockReduce<unsigned, 128>().Sum(keys);
    out[0] = threadIdx.x == 0 ? total : 0;
    cub::BlockScan<unsigned, 128>().ExclusiveSum(keys[0], out[1]);
    cub::WarpScan<unsigned, 16>(scans[threadIdx.x / 16]).InclusiveSum(keys[1], out[2]);
    cub::BlockHistogram<unsigned, 128, 2, 128>().Histogram(digits, bins);
    __shared__ cub::BlockMergeSort<unsigned, 128, 2>::TempStorage sorting;
    cub::BlockMergeSort<unsigned, 128, 2>(sorting).Sort(keys, Less());
    __syncthreads();
    out[3] = keys[0] + 3 * keys[1] + bins[threadIdx.x];

    curandStateXORWOW_t xorwow;
    curandStatePhilox4_32_10_t philox;
    curandStateMRG32k3a_t mrg;
    curand_init(1, i % 4, 2, &xorwow);
    curand_init(2, i, 5, &philox);
    curand_init(3, i, 0, &mrg);
    out[4] = curand(&xorwow);
    out[5] = curand(&philox);
    out[6] = curand(&mrg);
}
