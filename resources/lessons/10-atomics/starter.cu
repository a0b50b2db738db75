// The values are from 0 to 15, and the bins start at 0.
__global__ void histogram(const int* values, int* bins,
                          int n) {
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    if (i < n)
        bins[values[i]] += 1;
}
