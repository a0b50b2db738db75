// Each block of 256 threads leaves one sum.
__global__ void sum(const float* in, float* sums, int n) {
    __shared__ float part[256];
    int t = threadIdx.x;
    int i = blockIdx.x * 256 + t;
    part[t] = i < n ? in[i] : 0.0f;
    __syncthreads();

    if (t == 0)
        for (int k = 1; k < 256; ++k)
            part[0] += part[k];

    if (t == 0)
        sums[blockIdx.x] = part[0];
}
