// A tree, but with a few workers in every warp.
// Each block of 256 threads leaves one sum.
__global__ void sum(const float* in, float* sums, int n) {
    __shared__ float part[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    part[t] = i < n ? in[i] : 0.0f;
    __syncthreads();

    for (int s = 1; s < 256; s *= 2) {
        if (t % (2 * s) == 0)
            part[t] += part[t + s];
        __syncthreads();
    }

    if (t == 0)
        sums[blockIdx.x] = part[0];
}
