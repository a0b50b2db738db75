#include "work.cuh"

__global__ void treat(float* v, int n, int steps) {
    int t = threadIdx.x;
    int i = blockIdx.x * 128 + t;
    if (i >= n)
        return;
    if (i % 2 == 0)
        v[i] = heat(v[i], steps);
    else
        v[i] = cool(v[i], steps);
}
