// Adds two vectors, one element for each thread.
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // The last block usually has more threads than there are elements left.
    if (i < n)
        c[i] = a[i] + b[i];
}
