constexpr int TILE = 16;

// a is m by k, b is k by n, and c is m by n.
__global__ void matmul(const float* a, const float* b,
                       float* c, int m, int n, int k) {
    __shared__ float as[TILE][TILE], bs[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int col = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;
    float sum = 0.0f;
    for (int start = 0; start < k; start += TILE) {
        bool inA = row < m && start + x < k;
        bool inB = start + y < k && col < n;
        as[y][x] = inA ? a[row * k + start + x] : 0.0f;
        bs[y][x] = inB ? b[(start + y) * n + col] : 0.0f;
        __syncthreads();
        for (int j = 0; j < TILE; ++j)
            sum += as[y][j] * bs[j][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}
