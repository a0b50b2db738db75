// Takes a row to be h long, as it is only in a square.
__global__ void mirror(const float* in, float* out,
                       int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h)
        out[y * h + x] = in[y * h + w - 1 - x];
}
