// Each block sums its share of the input. The first launch leaves one sum for
// each block; the second, of a single block, adds those up.
__global__ void reduce(const int* in, int* sums, int n) {
    extern __shared__ int partial[];
    int mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        mine += in[i];
    partial[threadIdx.x] = mine;

    // The block's size must be a power of two.
    for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (threadIdx.x < stride)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
    }
    if (threadIdx.x == 0)
        sums[blockIdx.x] = partial[0];
}
