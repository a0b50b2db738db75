// It lacks a barrier.
__global__ void transpose(const float* in, float* out) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, y = threadIdx.y, first = blockIdx.x * 1024;
    tile[y][x] = in[first + y * 32 + x];

    out[first + y * 32 + x] = tile[x][y];
}
