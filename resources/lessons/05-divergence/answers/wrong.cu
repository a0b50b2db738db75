#include "work.cuh"

// No warp splits, but each still does both jobs.
__global__ void treat(float* v, int n, int steps) {
    int i = blockIdx.x * 128 + threadIdx.x;
    if (i >= n)
        return;
    float hot = heat(v[i], steps);
    float cold = cool(v[i], steps);
    v[i] = i % 2 == 0 ? hot : cold;
}
