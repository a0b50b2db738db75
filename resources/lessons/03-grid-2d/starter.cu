__global__ void mirror(const float* in, float* out,
                       int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < w)
        out[x] = in[w - 1 - x];
}
