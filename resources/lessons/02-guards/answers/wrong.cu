// Lets thread n through, one past the end.
__global__ void twice(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > n)
        return;
    y[i] = 2.0f * x[i];
}
