__global__ void fade(const float* in, float* out,
                     int w, int h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= w * h) return;
    int row = i / w;
    int col = i % w;
    int at = row * w + col;
    out[at] = in[at] * row / h;
}
