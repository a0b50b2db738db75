// The values are from 0 to 15, and the bins start at 0.
__global__ void histogram(const int* values, int* bins,
                          int n) {
    __shared__ int mine[16];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    if (t < 16)
        mine[t] = 0;
    __syncthreads();
    if (i < n)
        atomicAdd(&mine[values[i]], 1);
    __syncthreads();
    if (t < 16)
        atomicAdd(&bins[t], mine[t]);
}
