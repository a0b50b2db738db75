#include "work.cuh"
#define KERNEL __global__ void treat(float* v, int n, int steps)

//// right: half of the threads take a pair each
KERNEL {
    int i = blockIdx.x * 128 + 2 * threadIdx.x;
    if (threadIdx.x >= 64) return;
    if (i < n) v[i] = heat(v[i], steps);
    if (i + 1 < n) v[i + 1] = cool(v[i + 1], steps);
}

//// right: warps take turns
KERNEL {
    int warp = threadIdx.x / 32, i = blockIdx.x * 128 + warp / 2 * 64 + threadIdx.x % 32 * 2 + warp % 2;
    if (i < n) v[i] = warp % 2 ? cool(v[i], steps) : heat(v[i], steps);
}

//// right: one loop whose constants depend on the element
KERNEL {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i >= n) return;
    float x = v[i], factor = i % 2 ? 0.99f : 1.0f, term = i % 2 ? 0.0f : 0.5f;
    for (int k = 0; k < steps; ++k) x = fmaf(x, factor, term);
    v[i] = x;
}

//// wrong: both jobs at each step => Steps run by warps: 2560
KERNEL {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i >= n) return;
    float x = v[i];
    for (int k = 0; k < steps; ++k) { float hot = x + 0.5f, cold = x * 0.99f; x = i % 2 ? cold : hot; }
    v[i] = x;
}

//// wrong: a formula in place of the loops => at least
KERNEL {
    int i = blockIdx.x * 128 + threadIdx.x;
    float factor = __powf(0.99f, steps * (i % 2)), term = 0.5f * (steps * (1 - i % 2));
    if (i < n) v[i] = v[i] * factor + term;
}

//// wrong: the job follows the warp and not the element => v
KERNEL {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i < n) v[i] = i / 32 % 2 ? cool(v[i], steps) : heat(v[i], steps);
}

//// wrong: only block 0 works => busiest thread: 20
KERNEL {
    for (int i = 2 * (threadIdx.x % 64) + threadIdx.x / 64; blockIdx.x == 0 && i < n; i += 128)
        v[i] = i % 2 ? cool(v[i], steps) : heat(v[i], steps);
}
