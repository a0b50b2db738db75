// Counts bytes. Each block counts in shared memory, where atomics are cheap,
// and adds to the global bins only once.
constexpr int kBins = 256;

__global__ void histogram(const unsigned char* data, unsigned* bins, int n) {
    __shared__ unsigned counts[kBins];
    for (int b = threadIdx.x; b < kBins; b += blockDim.x)
        counts[b] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[data[i]], 1u);
    __syncthreads();

    for (int b = threadIdx.x; b < kBins; b += blockDim.x)
        atomicAdd(&bins[b], counts[b]);
}
