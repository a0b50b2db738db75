// Steps by one block, so the blocks repeat each other.
__global__ void saxpy(float a, const float* x, float* y,
                      int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = first; i < n; i += blockDim.x)
        y[i] += a * x[i];
}
