#define KERNEL __global__ void mirror(const float* in, float* out, int w, int h)
#define XY int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y

//// right: each thread of the left half swaps a pair
KERNEL {
    XY;
    if (y >= h || 2 * x >= w) return;
    out[y * w + x] = in[y * w + w - 1 - x];
    if (2 * x + 1 < w) out[y * w + w - 1 - x] = in[y * w + x];
}

//// right: through a tile, scattering
KERNEL {
    __shared__ float tile[16][16];
    XY;
    if (x < w && y < h) tile[threadIdx.y][threadIdx.x] = in[y * w + x];
    __syncthreads();
    if (x < w && y < h) out[y * w + w - 1 - x] = tile[threadIdx.y][threadIdx.x];
}

//// wrong: no guard for y => in[
KERNEL { XY; if (x < w) out[y * w + x] = in[y * w + w - 1 - x]; }

//// wrong: every thread does its whole column => busiest thread
KERNEL { XY; if (x < w) for (y = 0; y < h; ++y) out[y * w + x] = in[y * w + w - 1 - x]; }

//// wrong: the top row of threads does all => busiest thread: 120
KERNEL { XY; if (x < w && y == 0) for (; y < h; ++y) out[y * w + x] = in[y * w + w - 1 - x]; }

//// wrong: blockIdx.y is not used => busiest thread: 21
KERNEL { XY; if (x < w && y < 16) for (; y < h; y += 16) out[y * w + x] = in[y * w + w - 1 - x]; }
