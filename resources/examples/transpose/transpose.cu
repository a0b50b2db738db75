// Transposes through shared memory, so that both the loads and the stores
// of a warp touch neighbouring addresses.
constexpr int kTile = 32;

__global__ void transpose(const float* in, float* out, int rows, int cols) {
    // The extra column puts each row of the tile in a different bank.
    __shared__ float tile[kTile][kTile + 1];

    int x = blockIdx.x * kTile + threadIdx.x;
    for (int r = threadIdx.y; r < kTile; r += blockDim.y) {
        int y = blockIdx.y * kTile + r;
        if (x < cols && y < rows)
            tile[r][threadIdx.x] = in[y * cols + x];
    }
    __syncthreads();

    x = blockIdx.y * kTile + threadIdx.x;
    for (int r = threadIdx.y; r < kTile; r += blockDim.y) {
        int y = blockIdx.x * kTile + r;
        if (x < rows && y < cols)
            out[y * rows + x] = tile[threadIdx.x][r];
    }
}
