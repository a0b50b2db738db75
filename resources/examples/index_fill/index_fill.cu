// Each thread writes where it is: 100 * its block + its place in the block.
// The table shows one block on each row.
__global__ void index_fill(int* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = 100 * blockIdx.x + threadIdx.x;
}
