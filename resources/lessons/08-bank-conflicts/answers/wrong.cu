// Moves the conflicts from the load to the store.
__global__ void transpose(const float* in, float* out,
                          int w, int h) {
    __shared__ float tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    if (left + x < w && top + y < h)
        tile[x][y] = in[(top + y) * w + left + x];
    __syncthreads();
    if (top + x < h && left + y < w)
        out[(left + y) * h + top + x] = tile[y][x];
}
