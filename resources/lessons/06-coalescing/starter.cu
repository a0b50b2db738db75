__global__ void fade(const float* in, float* out,
                     int w, int h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= w * h) return;
    int row = i % h;
    int col = i / h;
    int at = row * w + col;
    out[at] = in[at] * row / h;
}
