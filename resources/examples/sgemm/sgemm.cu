// c = a * b, where a is m x k and b is k x n. Each block works on one tile
// of c, and stages tiles of a and b in shared memory. TILE is a define.
__global__ void sgemm(int m, int n, int k, const float* a, const float* b, float* c) {
    __shared__ float tileA[TILE][TILE];
    __shared__ float tileB[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty;
    int col = blockIdx.x * TILE + tx;

    float sum = 0.0f;
    for (int t = 0; t < k; t += TILE) {
        tileA[ty][tx] = row < m && t + tx < k ? a[row * k + t + tx] : 0.0f;
        tileB[ty][tx] = t + ty < k && col < n ? b[(t + ty) * n + col] : 0.0f;
        __syncthreads();
        for (int j = 0; j < TILE; ++j)
            sum += tileA[ty][j] * tileB[j][tx];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
