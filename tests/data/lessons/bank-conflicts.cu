#define KERNEL __global__ void transpose(const float* in, float* out, int w, int h)
#define PLACE int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32
#define LOAD(cell) if (left + x < w && top + y < h) cell = in[(top + y) * w + left + x]
#define STORE(cell) if (top + x < h && left + y < w) out[(left + y) * h + top + x] = cell

//// right: a swizzle
KERNEL { __shared__ float tile[32][32]; PLACE; LOAD(tile[y][x ^ y]); __syncthreads(); STORE(tile[x][y ^ x]); }

//// right: rotated rows, four to a thread
KERNEL {
    __shared__ float tile[1024];
    PLACE;
    for (y = threadIdx.y; threadIdx.y < 8 && y < 32; y += 8) LOAD(tile[y * 32 + (x + y) % 32]);
    __syncthreads();
    for (y = threadIdx.y; threadIdx.y < 8 && y < 32; y += 8) STORE(tile[x * 32 + (x + y) % 32]);
}

//// wrong: an even padding => Conflicts: 256
KERNEL { __shared__ float tile[32][34]; PLACE; LOAD(tile[y][x]); __syncthreads(); STORE(tile[x][y]); }

//// wrong: no tile => Sectors
KERNEL { PLACE; LOAD(out[(left + x) * h + top + y]); }

//// wrong: the lanes take turns => Accesses to shared memory
KERNEL {
    __shared__ volatile float tile[32][32];
    PLACE;
    LOAD(tile[y][x]);
    __syncthreads();
    float v = 0;
    for (int lane = 0; lane < 32; ++lane) {
        if (x == lane && top + x < h && left + y < w) v = tile[x][y];
        __syncwarp();
    }
    STORE(v);
}

//// wrong: only block 0 works => busiest thread: 35
KERNEL {
    __shared__ float tile[32][33];
    PLACE;
    if (left + top != 0) return;
    for (top = 0; top < h; top += 32)
        for (left = 0; left < w; left += 32) { LOAD(tile[y][x]); __syncthreads(); STORE(tile[x][y]); __syncthreads(); }
}
