#define KERNEL __global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k)
#define PLACE int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y; float sum = 0
#define A(r, j) ((r) < m && (j) < k ? a[(r) * k + (j)] : 0.0f)
#define B(j, c) ((j) < k && (c) < n ? b[(j) * n + (c)] : 0.0f)
#define STORE if (row < m && col < n) c[row * n + col] = sum

//// right: deeper tiles, one of them transposed and padded
KERNEL {
    __shared__ float as[32][17], bs[32][16];
    PLACE;
    for (int s = 0; s < k; s += 32) {
        for (int half = 0; half < 32; half += 16) { as[half + x][y] = A(row, s + half + x); bs[half + y][x] = B(s + half + y, col); }
        __syncthreads();
        for (int j = 0; j < 32; ++j) sum += as[j][y] * bs[j][x];
        __syncthreads();
    }
    STORE;
}

//// right: two buffers, and one barrier a round
KERNEL {
    __shared__ float as[2][16][16], bs[2][16][16];
    PLACE;
    for (int s = 0, p = 0; s < k; s += 16, p ^= 1) {
        as[p][y][x] = A(row, s + x);
        bs[p][y][x] = B(s + y, col);
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += as[p][y][j] * bs[p][j][x];
    }
    STORE;
}

//// wrong: only a is tiled => Values loaded
KERNEL {
    __shared__ float as[16][16];
    PLACE;
    for (int s = 0; s < k; s += 16) {
        as[y][x] = A(row, s + x);
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += as[y][j] * B(s + j, col);
        __syncthreads();
    }
    STORE;
}

//// wrong: whole strips, for a small k => k = 1001
KERNEL {
    __shared__ float as[16][256], bs[256][16];
    PLACE;
    for (int s = 0; s < 256; s += 16) { as[y][s + x] = A(row, s + x); bs[s + y][x] = B(s + y, col); }
    __syncthreads();
    for (int j = 0; j < min(k, 256); ++j) sum += as[y][j] * bs[j][x];
    STORE;
}

//// wrong: one thread fills the tiles => by warps
KERNEL {
    __shared__ float as[16][16], bs[16][16];
    PLACE;
    for (int s = 0; s < k; s += 16) {
        for (int e = 0; x + y == 0 && e < 256; ++e) { as[e / 16][e % 16] = A(row + e / 16, s + e % 16); bs[e / 16][e % 16] = B(s + e / 16, col + e % 16); }
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += as[y][j] * bs[j][x];
        __syncthreads();
    }
    STORE;
}

//// wrong: spare threads leave early => m = 1
KERNEL {
    __shared__ float as[16][16], bs[16][16];
    PLACE;
    if (row >= m || col >= n) return;
    for (int s = 0; s < k; s += 16) {
        as[y][x] = A(row, s + x);
        bs[y][x] = B(s + y, col);
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += as[y][j] * bs[j][x];
        __syncthreads();
    }
    STORE;
}

//// wrong: a tile of ints => c
KERNEL {
    __shared__ float as[16][16];
    __shared__ int bs[16][16];
    PLACE;
    for (int s = 0; s < k; s += 16) {
        as[y][x] = A(row, s + x);
        bs[y][x] = B(s + y, col);
        __syncthreads();
        for (int j = 0; j < 16; ++j) sum += as[y][j] * bs[j][x];
        __syncthreads();
    }
    STORE;
}
