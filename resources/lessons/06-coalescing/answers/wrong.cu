// Coalesced, but as if the picture lay column by column.
__global__ void fade(const float* in, float* out,
                     int w, int h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= w * h) return;
    int row = i % h;
    int col = i / h;
    int at = col * h + row;
    out[at] = in[at] * row / h;
}
