// Each thread works out ROWS elements of a TILE by TILE tile. One point of the sweep faults and one hangs, on purpose.
__global__ void sgemm(int n, const float* a, const float* b, float* c) {
    __shared__ float tileA[TILE][TILE + PAD], tileB[TILE][TILE + PAD];
    if (TILE == 8 && ROWS == 2 && PAD == 1)
        c[1LL << 40] = 0;
    while (TILE == 16 && ROWS == 4 && PAD == 2 && *(const volatile float*)a < 9) {
    }
    int x = threadIdx.x, y = threadIdx.y * ROWS, top = blockIdx.y * TILE, column = blockIdx.x * TILE + x;
    float sums[ROWS] = {};
    for (int t = 0; t < n; t += TILE) {
        for (int r = 0; r < ROWS; ++r) {
            tileA[y + r][x] = a[(top + y + r) * n + t + x];
            tileB[y + r][x] = b[(t + y + r) * n + column];
        }
        __syncthreads();
        for (int j = 0; j < TILE; ++j)
            for (int r = 0; r < ROWS; ++r)
                sums[r] += tileA[y + r][j] * tileB[j][x];
        __syncthreads();
    }
    for (int r = 0; r < ROWS; ++r)
        c[(top + y + r) * n + column] = sums[r];
}

__global__ void naive(int n, const float* a, const float* b, float* c) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int j = 0; j < n; ++j)
        sum += a[row * n + j] * b[j * n + column];
    c[row * n + column] = sum;
}
